from contextlib import ExitStack

import pytest

from numforest.view.page import write_page
from tests.view import browsers


@pytest.fixture(scope="module")
def chromium():
    with browsers.chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    with browsers.firefox(tmp_path_factory.mktemp("firefox")) as page:
        yield page


@pytest.fixture
def saved_page(tmp_path):
    """Write a page of records, and return its address."""

    def save(records, title=None):
        with (tmp_path / "page.html").open("w", encoding="utf-8") as stream:
            write_page(records, stream, title)
        return (tmp_path / "page.html").as_uri()

    return save


@pytest.fixture
def show(chromium, saved_page, tmp_path):
    """Open a page of records in Chromium. Any error, dialog or outside request fails the test."""
    troubles, folder = [], tmp_path.as_uri()

    def show(records, title=None, at="", **options):
        page = pages.enter_context(chromium.new_page(offline=True, **options))
        page.on("pageerror", lambda error: troubles.append(error))
        page.on("console", lambda message: troubles.append(message.text))
        page.on("dialog", lambda dialog: (troubles.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: request.url.startswith(folder) or troubles.append(request.url))
        page.goto(saved_page(records, title) + at)
        return page

    with ExitStack() as pages:
        yield show
    assert troubles == []
