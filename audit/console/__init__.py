"""The pages that people use. Like the API's views, these only parse, call a service and show."""
