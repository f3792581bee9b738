from hashlib import sha256

import pytest

from catalog_core.content.links import parse_link

BASE = "https://cdn.example/a.jpg"


@pytest.mark.parametrize(
    ("sent", "normalised", "signed"),
    [
        ("HTTPS://CDN.Example:443/x/../a.jpg#top", BASE, False),
        ("https://cdn.example/caf é.jpg?q=é 1", "https://cdn.example/caf%20%C3%A9.jpg?q=%C3%A9%201", False),
        ("https://bücher.example/A.jpg", "https://xn--bcher-kva.example/A.jpg", False),
        ("http://cdn.example:8080", "http://cdn.example:8080/", False),
        (BASE + "?", BASE, False),
        (BASE + "?utm_source=a&fbclid=b&gclid=c", BASE, False),
        (BASE + "?w=2&v=9&w=1&ref=x&t=1", BASE + "?ref=x&t=1&v=9&w=2&w=1", False),
        (BASE + "?Expires=1&sig=2&Policy=3", BASE + "?Expires=1&Policy=3&sig=2", False),
        (BASE + "?X-Amz-Algorithm=a&X-Amz-Credential=b&X-Amz-Date=c&X-Amz-Signature=d&v=7", BASE + "?v=7", True),
        (BASE + "?AWSAccessKeyId=a&Expires=1&Signature=b&x-amz-security-token=c", BASE, True),
        (BASE + "?Expires=1&Signature=a&Key-Pair-Id=b&w=100", BASE + "?w=100", True),
        (BASE + "?X-Goog-Algorithm=a&X-Goog-Expires=1&X-Goog-Signature=b", BASE, True),
        (BASE + "?GoogleAccessId=a&Expires=1&Signature=b", BASE, True),
        (BASE + "?sv=2022&se=1&sp=r&sr=b&sig=a", BASE, True),
    ],
)  # fmt: skip
def test_golden_identities(sent, normalised, signed):
    """Source IDs are stored data, and enter content hashes."""
    link = parse_link(sent)
    assert (link.sent, link.normalised, link.signed) == (sent, normalised, signed)
    assert link.source_id == sha256(normalised.encode()).hexdigest()
    assert parse_link(normalised).normalised == normalised


@pytest.mark.parametrize(
    "url",
    [
        "a.jpg",
        "//cdn.example/a",
        "data:image/png,x",
        "https://u@cdn.example/",
        BASE + "x" * 4096,
        f"http://{'a' * 300}/",
    ],
)
def test_what_is_not_a_plain_http_url_is_refused(url):
    with pytest.raises(ValueError, match=r"must|too long"):
        parse_link(url)
