import pytest

from tests.files.reading import read_path


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    """Saves text or bytes as a file, and reads it."""
    folder = tmp_path_factory.mktemp("files")

    def read(content, name="products.csv", **options):
        path = folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_path(path, **options)

    return read
