"""`europarl prepare`, on small releases made from the offline sample."""

import gzip
import io
import json
import tarfile
import zipfile
from functools import cache
from unicodedata import normalize

import pytest
from helpers import SHARED, needs_shared, refusal, smt_morph

from smt_morph.corpus.europarl.definition import SplitDefinition, load_definition
from smt_morph.corpus.europarl.prepare import prepare_europarl, write_corpus
from smt_morph.corpus.europarl.sources import find_europarl
from smt_morph.corpus.lines import read_lines
from smt_morph.support import storage
from smt_morph.support.errors import InputError
from smt_morph.support.settings import shipped_folder

LANGUAGES = ("da", "fi", "sv")
DAYS = ["96-04-15", "00-09-04", "00-10-02", "00-12-15", "01-01-15", "02-01-14"]
LINES_A_DAY = 48
HELD_OUT = load_definition("held-out")


@cache
def sample(language):
    return list(read_lines(shipped_folder("europarl") / "sample" / f"train.{language}.gz"))


def day_lines(language, *numbers):
    return [sample(language)[n * LINES_A_DAY + k] for n in numbers for k in range(LINES_A_DAY)]


def raw(line):
    return line.capitalize().replace(" .", ".").replace(" ,", ",").replace(" ?", "?")


def sitting(lines):
    """Speeches of two paragraphs of three sentences."""
    text = "<CHAPTER ID=1>\n"
    for start in range(0, len(lines), 3):
        speaker = f'<SPEAKER ID={start} NAME="Member {start}" AFFILIATION="S&amp;D">\n(EN) '
        text += ("<P>\n" if start % 6 else speaker) + " ".join(map(raw, lines[start : start + 3]))
        text += "\n"
    return text


def release_files(days=DAYS):
    return {
        f"txt/{language}/ep-{day}.txt": sitting(day_lines(language, number)).encode()
        for language in LANGUAGES
        for number, day in enumerate(days)
    }


def as_folder(files, path):
    for name, content in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_bytes(content)
    return path


def as_tar(files, path):
    with tarfile.open(path / "europarl.tgz", "w:gz") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return path / "europarl.tgz"


def as_zip(files, path):
    with zipfile.ZipFile(path / "europarl.zip", "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path / "europarl.zip"


def lines_of(corpus):
    return {
        name: {language: list(text.lines()) for language, text in texts.items()}
        for name, texts in corpus.sets.items()
    }


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    return as_folder(release_files(), tmp_path_factory.mktemp("release"))


@pytest.fixture(scope="module")
def clean(release):
    return lines_of(prepare_europarl(release, jobs=1))


def test_the_release_is_split_by_date_as_in_the_paper(clean):
    autumn = zip(*(day_lines(language, 2, 3) for language in LANGUAGES))
    short = [row for row in autumn if all(5 <= len(line.split()) <= 15 for line in row)]
    assert 0 < len(short) < 2 * LINES_A_DAY
    assert list(zip(*clean["test"].values())) == short
    for language in LANGUAGES:
        assert clean["dev"][language] == day_lines(language, 1)
        assert clean["train"][language] == day_lines(language, 0, 4)


def recoded(change, suffix=""):
    files = {name + suffix: change(content.decode()) for name, content in release_files().items()}
    return lambda path: as_folder(files, path)


@pytest.mark.parametrize(
    ("write", "encoding"),
    [
        (lambda path: as_tar(release_files(), path), "utf-8"),
        (lambda path: as_zip(release_files(), path), "utf-8"),
        (lambda path: as_tar(release_files(), path).parent, "utf-8"),
        (lambda path: as_folder(release_files(), path) / "txt", "utf-8"),
        (recoded(lambda text: gzip.compress(text.encode()), ".gz"), "utf-8"),
        (recoded(lambda text: text.replace("\n", "\r\n").strip().encode("utf-8-sig")), "utf-8"),
        (recoded(lambda text: normalize("NFD", text).encode()), "utf-8"),
        (recoded(lambda text: text.replace(". ", ".\u00a0\t ").encode()), "utf-8"),
        (recoded(lambda text: text.replace(". ", ".\n").encode()), "utf-8"),
        (recoded(lambda text: text.encode("latin-1")), "latin-1"),
    ],
)
def test_packing_and_saving_change_nothing(write, encoding, clean, tmp_path):
    assert lines_of(prepare_europarl(write(tmp_path), encoding=encoding, jobs=2)) == clean


def test_chapter_files_are_one_sitting_and_those_missing_in_a_language_are_left_out(
    clean, tmp_path
):
    files = {name: text for name, text in release_files().items() if DAYS[1] not in name}
    for language in LANGUAGES:
        lines = day_lines(language, 1)
        files[f"txt/{language}/ep-{DAYS[1]}-001.txt"] = sitting(lines[:6]).encode()
        files[f"txt/{language}/ep-{DAYS[1]}-003-01.txt"] = sitting(lines[6:]).encode()
    files[f"txt/fi/ep-{DAYS[1]}-002.txt"] = sitting(day_lines("fi", 9)).encode()
    assert lines_of(prepare_europarl(as_folder(files, tmp_path))) == clean


@pytest.mark.parametrize("pack", [as_tar, as_zip])
def test_an_archive_writes_nothing_outside_its_folder(pack, clean, tmp_path, monkeypatch):
    scratch = tmp_path / "a" / "b"
    scratch.mkdir(parents=True)
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    strays = ["../../stray.txt", "../../da/ep-99-01-01.txt", f"{tmp_path}/fi/ep-99-01-02.txt"]
    archive = pack({**release_files(), **dict.fromkeys(strays, b"Hej.")}, tmp_path)
    assert lines_of(prepare_europarl(archive)) == clean
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == [archive]


def test_a_damaged_archive_is_refused(tmp_path):
    archive = as_tar(release_files(), tmp_path)
    archive.write_bytes(archive.read_bytes()[:-3000])
    with pytest.raises(InputError, match="europarl.tgz: the archive is damaged or cut short"):
        prepare_europarl(archive)


def test_a_wrong_encoding_is_reported_in_the_archive(tmp_path):
    files = {name: text.decode().encode("latin-1") for name, text in release_files().items()}
    with pytest.raises(InputError, match=r"europarl.tgz/da/ep-96-04-15.txt, line \d.*--encoding"):
        prepare_europarl(as_tar(files, tmp_path))


def test_one_sitting_in_another_encoding_is_skipped_by_name(clean, tmp_path, caplog):
    files = release_files()
    name = f"txt/fi/ep-{DAYS[4]}.txt"
    files[name] = files[name].decode().encode("latin-1")
    found = lines_of(prepare_europarl(as_tar(files, tmp_path), jobs=1))
    assert found == clean | {"train": {language: day_lines(language, 0) for language in LANGUAGES}}
    assert f"europarl.tgz/fi/ep-{DAYS[4]}.txt: not utf-8 text; skipped" in caplog.text


def test_raw_sets_are_the_same_lines_with_their_case_and_spacing(release, clean, tmp_path):
    smt_morph("europarl", "prepare", release, "--out", tmp_path / "raw", "--raw", "--jobs", 1)
    for name, texts in clean.items():
        assert list(read_lines(tmp_path / "raw" / f"{name}.fi.gz")) == list(map(raw, texts["fi"]))
    pairs = as_folder(pair_files("fi", "sv", range(100)), tmp_path / "pairs")
    found = lines_of(prepare_europarl(pairs, raw=True))
    assert found["test"]["sv"] == list(map(raw, sample("sv")[90:100]))


def test_nltk_s_sample_is_not_tokenised_again_and_has_a_split_of_its_own(tmp_path):
    files = {
        f"europarl_raw/{folder}/ep-{day}.{language}": "\n".join(
            [" ", *(f"EU:n {line}" for line in day_lines(language, number))]
        ).encode()
        for language, folder in zip(LANGUAGES, ("danish", "finnish", "swedish"))
        for number, day in enumerate(["00-01-17", "00-02-03", "00-02-14"])
    }
    found = lines_of(prepare_europarl(as_zip(files, tmp_path), ["sv", "da"]))
    for number, name in enumerate(["train", "dev", "test"]):
        assert found[name] == {k: [f"eu:n {x}" for x in day_lines(k, number)] for k in ("da", "sv")}


def pair_files(language, pivot, numbers):
    return {
        f"europarl-v7.{language}-{pivot}.{side}": "".join(
            f"{raw(sample(side)[n])}\n" for n in numbers
        ).encode()
        for side in (language, pivot)
    }


def test_one_pair_of_files_needs_no_options_and_empty_lines_are_dropped(tmp_path):
    files = pair_files("fi", "sv", range(100))
    files["europarl-v7.fi-sv.fi"] += b"\n"
    files["europarl-v7.fi-sv.sv"] += b"Tack.\n"
    found = lines_of(prepare_europarl(as_tar(files, tmp_path)))
    for name, rows in {"train": slice(81), "dev": slice(81, 90), "test": slice(90, 100)}.items():
        assert found[name] == {language: sample(language)[rows] for language in ("fi", "sv")}


@pytest.mark.parametrize("languages", [["da", "fi"], ["da", "fi", "sv"]])
def test_pairs_are_joined_on_their_common_language(languages, tmp_path):
    files = pair_files("da", "sv", range(90)) | pair_files("fi", "sv", range(20, 100))
    found = lines_of(prepare_europarl(as_folder(files, tmp_path), languages))
    for language in languages:
        assert sum((found[name][language] for name in found), []) == sample(language)[20:90]


def test_pair_files_of_unequal_length_or_asked_for_dates_are_refused(tmp_path):
    files = pair_files("fi", "sv", range(50))
    files["europarl-v7.fi-sv.fi"] += b"Kiitos.\n"
    with pytest.raises(InputError, match="fi-sv.fi has 51 lines but .*fi-sv.sv has 50"):
        prepare_europarl(as_folder(files, tmp_path))
    with pytest.raises(InputError, match="these files carry no dates"):
        prepare_europarl(tmp_path, definition=load_definition("virpioja2007"))


def test_an_empty_set_names_the_dates_found(tmp_path):
    as_folder(release_files(["00-07-05", "00-10-02"]), tmp_path / "release")
    message = refusal("europarl", "prepare", tmp_path / "release", "--out", tmp_path / "corpus")
    assert "the dev set of virpioja2007 comes out empty" in message
    assert "2000-07-05, 2000-10-02" in message
    assert not (tmp_path / "corpus").exists()


def test_a_set_emptied_by_its_lengths_is_refused(release):
    definition = SplitDefinition(dev={"share": 0.1}, test={"share": 0.1, "min_words": 500})
    with pytest.raises(InputError, match="the test set .* comes out empty.*1996-04-15"):
        prepare_europarl(release, definition=definition)


def test_a_user_s_definition_is_followed(release, tmp_path):
    (tmp_path / "mine.toml").write_text(
        'languages = ["sv", "fi"]\n[test]\nperiods = [[2002-01-01, 2002-01-14]]\n'
        "max_sentences = 7\n[dev]\nshare = 0.5\nmax_sentences = 5\n"
    )
    found = lines_of(prepare_europarl(release, definition=load_definition(tmp_path / "mine.toml")))
    assert found["test"] == {k: day_lines(k, 5)[:7] for k in ("fi", "sv")}
    assert found["dev"]["fi"] == day_lines("fi", 4)[-5:]
    assert found["train"]["fi"] == day_lines("fi", 0, 1, 2, 3, 4)[:-5]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[dev]\nshare = 0.1\n[test]\nshare = 0.1\nmax_word = 9", "did you mean 'max_words'"),
        ("[dev]\nshare = 0.1\n[test]\nmax_words = 9", r"\[test\] needs periods or a share"),
        ("[dev\n", "not valid TOML"),
    ],
)
def test_a_faulty_definition_is_refused(text, cause, tmp_path):
    (tmp_path / "mine.toml").write_text(text)
    with pytest.raises(InputError, match=f"mine.toml: .*{cause}"):
        load_definition(tmp_path / "mine.toml")


def test_what_is_not_there_is_named(release, tmp_path):
    assert find_europarl(shipped_folder("europarl") / "sample") is None
    with pytest.raises(InputError, match="no such file or folder"):
        prepare_europarl(tmp_path / "absent")
    with pytest.raises(InputError, match="not Europarl; expected"):
        prepare_europarl(tmp_path)
    with pytest.raises(InputError, match="no text in en; choose --languages from da, fi, sv"):
        prepare_europarl(release, ["fi", "en"])
    with pytest.raises(InputError, match="at least two"):
        prepare_europarl(release, ["fi"])
    with pytest.raises(InputError, match="holds aligned pair files and the source release"):
        prepare_europarl(as_folder(release_files() | pair_files("fi", "sv", [0]), tmp_path))


def test_the_command_writes_the_sets_and_replaces_only_its_own_output(release, clean, tmp_path):
    out = tmp_path / "corpus"
    write_corpus(prepare_europarl(release, definition=HELD_OUT), out)
    (out / ".smt-morph.json").unlink()  # as the first release wrote it
    done = smt_morph("europarl", "prepare", release, "--out", out, "--languages", "fi,sv", "--json")
    written = {name: list(read_lines(out / f"{name}.sv.gz")) for name in clean}
    assert json.loads(done.stdout)["lines"] == {name: len(written[name]) for name in clean}
    assert written["train"] == clean["train"]["sv"]
    assert not list(out.glob("*.da.gz"))
    (out / "thesis.tex").write_text("mine")
    assert "thesis.tex" in refusal("europarl", "prepare", release, "--out", out)


def test_a_prepared_corpus_can_be_stored(release, clean, tmp_path):
    storage.save([prepare_europarl(release), load_definition("virpioja2007")], tmp_path / "value")
    corpus, definition = storage.load(tmp_path / "value")
    assert lines_of(corpus) == clean
    assert definition == load_definition("virpioja2007")


@needs_shared
def test_a_real_sitting_keeps_nearly_all_its_text_and_no_markup():
    day = {"periods": [["2011-06-08", "2011-06-08"]]}
    definition = SplitDefinition(train=day, dev=day | {"share": 0.1}, test=day | {"share": 0.1})
    found = lines_of(
        prepare_europarl(SHARED / "data" / "europarl-release", None, definition, jobs=1)
    )
    assert len(found["train"]["fi"]) > 2700
    assert found["train"]["da"][2].startswith("hr. formand ! jeg vil gerne give udtryk")
    assert found["train"]["fi"][2].startswith("arvoisa puhemies , olen kaiken kaikkiaan")
    assert not {"<", "speaker", "amp"} & set(" ".join(found["train"]["sv"]).split())
