from django.urls import include, path
from django.views.generic import RedirectView

from audit.api import errors

urlpatterns = [
    path("", include("audit.api.urls")),
    path("", RedirectView.as_view(pattern_name="docs"), name="home"),
]

handler400 = errors.bad_request
handler404 = errors.not_found
handler500 = errors.server_error
