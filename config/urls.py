from django.urls import include, path
from django.views.generic import RedirectView

from audit.api import errors as api_errors
from audit.console.views import errors

urlpatterns = [
    path("", include("audit.api.urls")),
    path("console/", include("audit.console.urls")),
    path("", RedirectView.as_view(pattern_name="console:index"), name="home"),
]

handler400 = api_errors.bad_request
handler404 = errors.not_found
handler500 = errors.server_error
