import unicodedata

import pytest

from partwhole.core.errors import InputError
from partwhole.data.labels import load_label_table
from partwhole.data.tables import write_table

FILES = ("1.png", "2.png", "day 2/é.png")
EXPECTED = {"1.png": "007", "2.png": "NA", "day 2/é.png": "wren, young"}


@pytest.fixture
def photos(tmp_path):
    (tmp_path / "photos/day 2").mkdir(parents=True)
    for name in FILES:
        (tmp_path / "photos" / name).touch()
    return tmp_path / "photos"


def load(photos, text, encoding="utf-8"):
    (table := photos.with_name("labels.csv")).write_bytes(text.encode(encoding))
    return load_label_table(table, photos)


def by_id(found):
    data = found.dataset
    return {name: data.classes[label] for name, label in zip(data.ids, data.labels, strict=True)}


@pytest.mark.parametrize(
    "text",
    [
        'file_name,label\n1.png,007\n2.png,NA\nday 2/é.png,"wren, young"\n',
        "\ufeffSpecies;Image\r\n007;1.png\r\n;\r\nNA;2.png\r\nwren, young;day 2\\é.png",
        "My birds\n\nid\tFile Name\tclass\t\n7\t1.png \t007\n8\t2.PNG\tNA\n9\té.png\twren, young",
        'path, label\rphotos/1.png, 007\r./2.png, NA\r../photos/day 2/é.png, "wren, young"',
        "file;label\n1.png;007\n2.png;NA\né.png;wren,\N{NO-BREAK SPACE}young",
        unicodedata.normalize("NFD", "image_id;label\n1;007\n2;NA\né;wren, young"),
        "file;label\n1.png;007\n2.png;NA\nfile;label\nphotos/2.png;NA\né.png;wren, young",
    ],
)
def test_a_table_gives_the_same_labels_however_it_was_saved(photos, text):
    found = load(photos, text)
    assert by_id(found) == EXPECTED and found.groups is None


def test_the_table_that_predict_wrote_is_read_back(photos, tmp_path):
    labels = ["007", "-a", "'Akikiki"]
    rows = [(f"photos/{name}", label, 0.5, None) for name, label in zip(FILES, labels, strict=True)]
    rows.append(("photos/gone.png", None, None, "not an image"))
    write_table(table := tmp_path / "out/a.csv", ("image", "label", "confidence", "error"), rows)
    assert by_id(load_label_table(table, photos)) == dict(zip(FILES, labels, strict=True))


def test_notes_name_the_columns_the_namesakes_and_what_was_left_out(photos):
    found = load(photos, "image,species,label,Encounter\n1.png,x,Robin,NA\n2.png,x,robin")
    assert found.groups == ["NA", ""]
    columns, namesakes, unlisted = found.notes
    assert "labels from 'label', groups from 'Encounter'" in columns
    assert "'Robin' and 'robin'" in namesakes and "does not label: 1" in unlisted


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("file,label\n1.png,a\n\n3.png,a", "line 4: found no 3.png"),
        ("file,label\nday 3/1.png,a", "found no day 3/1.png"),
        ("file,label\n1.png,a\n./1.png,b", "line 3: .*label 'b', but 'a' on line 2"),
        ("file,label,group\n1.png,a,x\n1.png,a,y", "group 'y', but 'x'"),
        ("file,label\n1.png, ", "line 2: 1.png has no label"),
        ("file,label\n,a", "names no file"),
        ("file,label\n1.png,wren, young", "more cells than the heading"),
        ('file,label\n1.png,"wren\n2.png,robin', "line 2: not CSV"),
        ("file,label,Label\n1.png,a,b", "two columns are called"),
        ("1.png,a\n2.png,b", "found no heading"),
        ("", "found no heading"),
        ("file,label\n", "lists no image"),
        ("file,label\n1.png,mésange", "save it as UTF-8"),
    ],
)
def test_a_mistake_is_named(photos, text, message):
    with pytest.raises(InputError, match=rf"labels\.csv.*{message}"):
        load(photos, text, "cp1252")


def test_a_name_that_fits_two_images_is_refused(photos):
    (photos / "day 2/1.jpg").touch()
    with pytest.raises(InputError, match=r"1 fits .*1\.png and .*1\.jpg"):
        load(photos, "id,label\n1,a")


def test_a_workbook_and_a_huge_table_are_refused(photos, tmp_path):
    with pytest.raises(InputError, match="CSV UTF-8"):
        load_label_table(tmp_path / "a.xlsx", photos)
    with (tmp_path / "a.csv").open("wb") as stream:
        stream.truncate(120_000_000)
    with pytest.raises(InputError, match="limit is 100 MB"):
        load_label_table(tmp_path / "a.csv", photos)
