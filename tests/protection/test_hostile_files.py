"""Files made to reach other files and addresses, or to exhaust the reader."""

import bz2
import io
import os
import socket
import struct

import av
import pytest

from apps.catalog.audio.decoder import UnreadableAudioError
from apps.catalog.audio.metadata import probe
from apps.catalog.audio.samples import read_excerpt
from apps.core.exceptions import ExpectedError
from apps.core.formats import archives, maps
from apps.knowledge.rdf import files, limits
from tests.catalog.files import kml, zipped
from tests.factories import write_tune

RDF = '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:e="http://e/">'


@pytest.fixture
def listener():
    """The address of a socket of our own, which fails the test if anything connects to it."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        yield f"http://127.0.0.1:{server.getsockname()[1]}"
        with pytest.raises(BlockingIOError):
            server.accept()


def assert_unreadable(path):
    """Every use of a file starts with one of these, and only they lead to tinytag."""
    for read in (read_excerpt, lambda path: probe(path, "hash")):
        with pytest.raises(UnreadableAudioError):
            read(path)


@pytest.mark.parametrize("name", ["list.mp3", "list.m3u8"])
@pytest.mark.parametrize("target", ["other.mp3", "file:{folder}/other.mp3", "{listener}/a.mp3"])
@pytest.mark.parametrize(
    "playlist",
    [
        "#EXTM3U\n#EXT-X-TARGETDURATION:4\n#EXTINF:4,\n{}\n#EXT-X-ENDLIST\n",
        "ID3\x04\0\0\0\0\0\0#EXTM3U\n#EXT-X-TARGETDURATION:4\n#EXTINF:4,\n{}\n#EXT-X-ENDLIST\n",
        "ffconcat version 1.0\nfile '{}'\n",
    ],
    ids=["HLS", "HLS behind a tag", "concat"],
)
def test_a_playlist_opens_nothing(tmp_path, monkeypatch, listener, playlist, target, name):
    monkeypatch.chdir(tmp_path)
    write_tune(tmp_path / "other.mp3", seconds=0.5)
    target = target.format(folder=tmp_path, listener=listener)
    (tmp_path / name).write_text(playlist.format(target))
    assert_unreadable(tmp_path / name)


def with_sound_in(movie, other):
    """Return a movie's index alone, with a Macintosh alias that says where its sound is."""
    path = os.fsencode(other.name).rjust(len(other.name) + 1, b":").ljust(32, b"\0")
    alias = bytes(130) + struct.pack(">hh", 1, 1) + bytes(16)
    alias += struct.pack(">hh", 2, len(path)) + path + struct.pack(">hh", -1, 0)
    entry = struct.pack(">I4sI", 12 + len(alias), b"alis", 0) + alias
    index = bytearray(movie[movie.rindex(b"moov") - 4 :])
    start = index.index(b"dref") + 12
    for box in (b"moov", b"trak", b"mdia", b"minf", b"dinf", b"dref"):
        size_at = index.index(box) - 4
        (size,) = struct.unpack_from(">I", index, size_at)
        struct.pack_into(">I", index, size_at, size + len(entry) - 12)
    index[start : start + 12] = entry
    return movie[: int.from_bytes(movie[:4])] + index


def test_a_movie_does_not_follow_its_reference_to_another_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    other, movie = tmp_path / "other.mov", tmp_path / "movie.m4a"
    with av.open(write_tune(tmp_path / "a.wav", seconds=1)) as source, av.open(other, "w") as copy:
        stream = copy.add_stream("aac")
        for frame in [*source.decode(), None]:
            copy.mux(stream.encode(frame))
    movie.write_bytes(with_sound_in(other.read_bytes(), other))
    with av.open(movie, container_options={"enable_drefs": "1"}) as trusting:
        assert next(trusting.decode())
    assert_unreadable(movie)


@pytest.mark.parametrize("encoding", ["utf-8", "cp437"])
def test_a_zip_that_does_not_name_its_encoding_keeps_its_names(encoding):
    name = "Bourrée für Zoë.mp3"
    placeholder = "x" * len(name.encode(encoding))
    packed = zipped({placeholder: "sound", "Dvořák.mp3": ""})
    packed = packed.replace(placeholder.encode(), name.encode(encoding))
    with archives.open_archive("a.zip", io.BytesIO(packed), 100) as archive:
        assert archive.namelist() == [name, "Dvořák.mp3"]
        assert archives.read_member(archive, name) == b"sound"


def test_a_map_may_nest_only_so_deep():
    with pytest.raises(ExpectedError, match="at most 100 levels"):
        maps.read_xml("a.kml", kml("<Placemark>" * 100 + "</Placemark>" * 100))


def triples_in(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(files.RdfFile(path, on_broken=lambda message: None))


def terms(depth, between=" "):
    return f"<a:a> <a:p> {'<<( <a:a> <a:p> ' * depth}<a:a>{f'{between})>>' * depth} .\n"


NESTS = {
    "a.nt": terms,
    "a.ttl": lambda depth: terms(depth, " # <<(\n"),
    "a.jsonld": lambda depth: '{"a:q": "}]\\"{", "a:p": ' * depth + "1" + "}" * depth,
    "a.rdf": lambda depth: (
        RDF + "<e:a><e:p>" * (depth // 2) + "</e:p></e:a>" * (depth // 2) + "</rdf:RDF>"
    ),
}


@pytest.mark.parametrize("block_bytes", [7, files.BLOCK_BYTES])
@pytest.mark.parametrize("name", NESTS)
def test_a_graph_may_nest_only_so_deep(tmp_path, monkeypatch, name, block_bytes):
    monkeypatch.setattr(files, "BLOCK_BYTES", block_bytes)
    assert triples_in(tmp_path / name, NESTS[name](limits.MAX_DEPTH - 1))
    with pytest.raises(ExpectedError, match="at most 100 levels"):
        triples_in(tmp_path / name, NESTS[name](limits.MAX_DEPTH + 1))


LONG_VALUES = {
    "a.nt": '<a:a> <a:p> "{}" .\n',
    "a.ttl": '<a:a> <a:p> """{}""" .\n',
    "after a fault.ttl": '<a:a> <a:p> 1 .\n<a:a> ! .\n<a:a> <a:p> "{}" .\n',
    "a.trig": '{{ <a:a> <a:p> "{}" }}',
    "a.jsonld": '{{"@id": "a:a", "a:p": "{}"}}',
    "a.rdf": RDF + "<e:a><e:p>{}</e:p></e:a></rdf:RDF>",
    "attribute.rdf": RDF + '<e:a e:p="{}"/></rdf:RDF>',
}


@pytest.mark.parametrize("name", LONG_VALUES)
def test_a_value_in_a_graph_may_be_only_so_long(tmp_path, name):
    path, document = tmp_path / name, LONG_VALUES[name]
    triples = triples_in(path, document.format("a" * 8_000_000))
    assert max(len(triple.object.value) for triple in triples) == 8_000_000
    with pytest.raises(ExpectedError, match="too long: each may have at most 8 MB"):
        triples_in(path, document.format("a" * 20_000_000))
    path.unlink()


def test_xml_entities_may_shorten_addresses_but_not_multiply(tmp_path):
    def document(levels):
        more = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(levels))
        return (
            f'<!DOCTYPE x [<!ENTITY e0 "http://e/">{more}]>{RDF}<e:a rdf:about="&e0;"/></rdf:RDF>'
        )

    assert triples_in(tmp_path / "a.rdf", document(1))[0].subject.value == "http://e/"
    with pytest.raises(ExpectedError, match="an XML entity may hold"):
        triples_in(tmp_path / "a.rdf", document(5))


def test_a_graph_fetches_nothing(tmp_path, listener):
    documents = {
        "a.jsonld": f'{{"@context": "{listener}/context", "a:p": 1}}',
        "a.rdf": f'<!DOCTYPE x [<!ENTITY e SYSTEM "{listener}/e">]>{RDF}&e;</rdf:RDF>',
    }
    for name, document in documents.items():
        with pytest.raises(ExpectedError, match="not valid"):
            triples_in(tmp_path / name, document)


def test_a_graph_that_unpacks_too_far_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "ANY_RATIO_BELOW_BYTES", 1000)
    with pytest.raises(ExpectedError, match="at most 500 times its size"):
        triples_in(tmp_path / "a.nt.bz2", bz2.compress(b" " * 10**6))
