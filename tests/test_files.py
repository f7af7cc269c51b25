import gzip
import os
import tracemalloc

import pytest

from numforest import Settings, files
from numforest.errors import InputError
from numforest.files import numbered_lines
from numforest.saving import replacing

WESTERN = ["We saw Zoë there.", "It’s £5 – naïve, señor.", "Größe ½"]


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        (tmp_path / "input").write_bytes(content)
        return [line for _, line in numbered_lines(tmp_path / "input", **options)]

    return read


@pytest.mark.parametrize("n_plain", [0, 20_000])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("line", WESTERN)
def test_an_accent_is_read_however_far_down(read, line, encoding, n_plain):
    lines = ["The cat sat down."] * n_plain + [line]
    assert read("\r\n".join(lines).encode(encoding)) == lines


@pytest.mark.parametrize(
    ("line", "encoding"),
    [
        ("Кошка сидела на ковре и смотрела в окно.", "cp1251"),
        ("Żółty kot siedział na łóżku, a później wyszedł się przejść.", "cp1250"),
        ("猫は窓のそばに座って、外を見ていました。", "cp932"),
    ],
)
def test_other_code_pages_are_read_and_said(read, caplog, line, encoding):
    assert read(f"{line}\n{line}".encode(encoding)) == [line, line]
    assert encoding in caplog.text


def test_a_damaged_byte_spoils_only_its_line(read):
    content = "Zoë’s café\n".encode() + b"caf\xe9\n"
    assert read(content, errors="surrogateescape") == ["Zoë’s café", "caf\udce9"]
    with pytest.raises(InputError, match="input:2: this is not UTF-8"):
        read(content)
    with pytest.raises(InputError, match="cut short"):
        read("Zoë\n".encode("utf-16")[:-1])


@pytest.mark.parametrize("block", [5, 6, 7, 1000])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_line_ends_may_fall_between_blocks(read, monkeypatch, end, block):
    monkeypatch.setattr(files, "_BLOCK", block)
    lines = ["one", "", "a longer line", "Zoë", "", "last"]
    assert read(end.join(lines).encode()) == read(end.join([*lines, ""]).encode()) == lines


def test_carriage_returns_end_the_lines_of_a_file_with_a_few_line_feeds(read):
    assert read(b"a\rb\rc\n") == ["a", "b", "c"]
    assert read(b"a\rb\nc\n") == ["a\rb", "c"]


def test_a_file_with_carriage_returns_is_streamed(tmp_path):
    (tmp_path / "mac").write_bytes(b"The cat sat down.\r" * 100_000)
    tracemalloc.start()
    count = sum(1 for _ in numbered_lines(tmp_path / "mac"))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 100_000 and peak < 500_000


def test_escapes_are_text_and_gzip_needs_no_name(read):
    assert read("\x1b[31mé\x07".encode()) == ["\x1b[31mé\x07"]
    assert read(gzip.compress(b"one\ntwo\n")) == ["one", "two"]


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (b"%PDF-1.4\n1 0 obj\n<< /Type /Catalog >>\n", "a PDF"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), r"a \.png file"),
        (bytes(range(256)) * 4, "a binary file"),
    ],
    ids=["pdf", "png", "other"],
)
def test_a_binary_file_is_refused_by_name(read, content, name):
    with pytest.raises(InputError, match=name):
        read(content)


def test_no_line_comes_from_a_file_that_has_changed(write):
    path = write("old line\n" * 10_000)
    lines = numbered_lines(path)
    seen = {next(lines)[1]}
    path.write_text("a newer line\n" * 10_000)
    with pytest.raises(InputError, match="changed while"):
        seen.update(line for _, line in lines)
    assert seen == {"old line"}


def test_a_file_is_replaced_whole_or_not_at_all_and_by_one_writer(write):
    path = write("precious")
    path.chmod(0o600)
    with pytest.raises(InputError, match="another run"), replacing(path) as draft:
        draft.write_text("half")
        Settings().save(path)
    assert path.read_text() == "precious"
    Settings().save(path)
    assert (Settings.load(path), path.stat().st_mode & 0o777) == (Settings(), 0o600)
    assert os.listdir(path.parent) == [path.name]


@pytest.mark.parametrize("text", ["[" * 100_000, "9" * 5000], ids=["deep", "long"])
def test_json_past_pythons_limits_is_refused_as_settings(write, text):
    with pytest.raises(InputError, match="in JSON"):
        Settings.load(write(text))
