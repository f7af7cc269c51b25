import pytest


@pytest.fixture
def write(tmp_path):
    def write_file(text, name="input"):
        path = tmp_path / name
        path.write_bytes(text.encode())
        return path

    return write_file


@pytest.fixture(scope="session")
def english():
    """spaCy's small English pipeline."""
    return pytest.importorskip("en_core_web_sm").load(exclude=["ner"])
