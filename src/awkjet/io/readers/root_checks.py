"""The checks for damage that ROOT's formats allow, and uproot skips.

In an RNTuple, each envelope's content, and each page as it is stored, is followed by its XXH3.
"""

import struct
from types import SimpleNamespace
from typing import Any

import numpy as np
import numpy.typing as npt
import xxhash

CHECKSUM_BYTES = 8
_KEY = struct.Struct(">i2xi4xh")  # the sizes of the record, its content and the key
_BLOCK_HEADER_BYTES = 9  # an algorithm, a stored size and a full size, three bytes each


def verify_basket(data: npt.NDArray[np.uint8]) -> None:
    """uproot would pad a basket to the size that its key claims, with any bytes at all."""
    stored, claimed, place = _KEY.unpack_from(data.data)
    if stored != len(data):
        raise ValueError("a basket is not of the size that its branch records")
    if claimed == stored - place:  # not compressed
        return
    while 0 <= place < stored:
        header = data[place : place + _BLOCK_HEADER_BYTES].tobytes()
        place += _BLOCK_HEADER_BYTES + int.from_bytes(header[3:6], "little")
        claimed -= int.from_bytes(header[6:], "little")
    if claimed:
        raise ValueError("a basket is not of the size that its key records")


def verified(data: npt.NDArray[np.uint8], what: str) -> npt.NDArray[np.uint8]:
    """The bytes without the checksum at their end."""
    content, checksum = (
        data[:-CHECKSUM_BYTES],
        int.from_bytes(data[-CHECKSUM_BYTES:].tobytes(), "little"),
    )
    if xxhash.xxh3_64_intdigest(content.data) != checksum:
        raise ValueError(f"{what} does not match its checksum")
    return content


def verify_envelopes(ntuple: Any) -> None:
    """Before uproot parses them, since it trusts the counts that they hold."""

    def verify(locator: Any, size: int, what: str) -> None:
        verified(ntuple.read_locator(locator, size)[0].raw_data, what)

    for part in ("Header", "Footer"):
        offset, stored, size = (
            ntuple.member(f"f{name}{part}") for name in ("Seek", "NBytes", "Len")
        )
        locator = SimpleNamespace(offset=offset, num_bytes=stored)
        verify(locator, size, f"the {part.lower()}")
    for group in ntuple.footer.cluster_group_records:
        link = group.page_list_link
        verify(link.locator, link.env_uncomp_size, "a list of pages")


def sealed_pages(ntuple: Any) -> set[tuple[int, int]]:
    """Where each page that has a checksum starts and stops in the file."""
    return {
        (page.locator.offset, page.locator.offset + page.locator.num_bytes)
        for cluster in ntuple.page_link_list
        for column in cluster
        for page in column.pages
        if page.has_checksum
    }
