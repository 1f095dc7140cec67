import pytest

from tests.controller.support import open_session


@pytest.fixture
def session():
    """A session on wage1 with the model wage ~ educ."""
    with open_session() as opened:
        yield opened


@pytest.fixture
def controller(session):
    return session.controller
