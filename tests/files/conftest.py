import pytest

from tests.files.reading import as_csv, read_path


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    """Saves text or bytes as a file, and reads it."""
    folder = tmp_path_factory.mktemp("files")

    def read(content, name="products.csv", **options):
        path = folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_path(path, **options)

    return read


@pytest.fixture
def column(read):
    """Reads a plain table that has one column of interest."""

    def column(header, *cells, save=as_csv, **options):
        return read(save([["id", "name", header], *([n, "Mug", cell] for n, cell in enumerate(cells, 1))]), **options)

    return column
