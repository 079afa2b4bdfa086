import numpy as np
import pytest
from PIL import Image

from partwhole.core.errors import InputError
from partwhole.data.annotations import load_annotations

POINTS = [[20, 10.5], [np.nan, np.nan], [50, 30]]
DEEPLABCUT = (
    "scorer,me,me,me,me,me,me\nbodyparts,beak,beak,eye,eye,tail,tail\ncoords,x,y,x,y,x,y\n"
    "labeled-data/wren/a.png,10.5,20,,,30,50\n"
)
THREE_COLUMNS = (
    "scorer,,,me,me,me,me,me,me\nbodyparts,,,beak,beak,eye,eye,tail,tail\ncoords,,,x,y,x,y,x,y\n"
    "labeled-data,wren,a.png,10.5,20,,,30,50\n"
)
TWO_ANIMALS = (
    "scorer,me,me,me,me\nindividuals,one,one,two,two\nbodyparts,beak,beak,beak,beak\n"
    "coords,x,y,x,y\nwren/a.png,{},{},30,50\n"
)
TPS = "LM=3\n10.50000 40.00000\n-1.00000 -1.00000\n30.00000 10.00000\nIMAGE=a.png\nID=0\n"


@pytest.fixture
def image(tmp_path):
    (tmp_path / "wren").mkdir()
    Image.new("RGB", (80, 60)).save(path := tmp_path / "wren/a.png")
    return path


def marks(image, name, text):
    (source := image.parent.with_name(name)).write_bytes(text.encode())
    return load_annotations(source).match([image])[0]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", DEEPLABCUT),
        ("a.csv", THREE_COLUMNS),
        ("a.csv", DEEPLABCUT.replace("/", "\\").replace(",,,", ",NaN,NaN,")),
        ("a.CSV", "\ufeff" + THREE_COLUMNS.replace(",", ";").replace("10.5", "10,5")),
        ("a.tps", TPS),
        ("a.TPS", TPS.replace("\n", "\r\n\r\n").replace("0.5", "0,5").replace("LM", "lm")),
        ("a.tps", TPS.replace("IMAGE=", "CURVES=1\nPOINTS=2\n1 2\n3 4\nIMAGE=C:\\wren\\")),
        ("a.tps", TPS + "SCALE=0.01\nLM=0\nIMAGE=b.png\n"),
    ],
)
def test_each_format_gives_the_same_points(image, name, text):
    found = marks(image, name, text)
    found.check((60, 80))
    assert np.array_equal(found.points, POINTS, equal_nan=True) and found.box is None


def test_one_of_deeplabcuts_individuals_may_be_marked_but_not_two(image):
    assert marks(image, "a.csv", TWO_ANIMALS.format("", "")).points.tolist() == [[50, 30]]
    assert marks(image, "a.csv", TWO_ANIMALS.format(5, 5)).objects == 2


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", DEEPLABCUT.replace("10.5", ""), "line 4: 'beak' needs two numbers"),
        ("a.csv", DEEPLABCUT.replace("10.5", "ten"), "not 'ten' and '20'"),
        ("a.csv", DEEPLABCUT.replace("10.5", "10,5"), "more cells"),
        ("a.csv", DEEPLABCUT.replace(",30,50", ""), "the row ends"),
        ("a.csv", DEEPLABCUT.replace("eye", "beak"), "two columns hold"),
        ("a.csv", DEEPLABCUT.replace("eye,eye", "eye,ear"), "'eye' needs both"),
        ("a.csv", "file,label\na.png,wren", "goes with --labels"),
        ("a.tps", TPS.replace("LM=3", "LM=4"), "LM=4, but 3 landmarks follow"),
        ("a.tps", TPS.replace("LM=", "LM3="), "three dimensions"),
        ("a.tps", TPS.replace("IMAGE", "COMMENT"), "no IMAGE="),
        ("a.tps", TPS.replace(" 40.00000", ""), "line 2: expected a landmark's x and y"),
        ("a.tps", TPS + "LM=1\n1 2\nIMAGE=b.png", "line 7: .*missing one as -1 -1"),
        ("a.tps", "", "no landmark"),
    ],
)
def test_a_mistake_is_named(image, name, text, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        marks(image, name, text)


def test_tps_does_not_guess_which_way_up_a_turned_image_was_marked(image):
    exif = Image.Exif()
    exif[0x0112] = 3
    Image.new("RGB", (80, 60)).save(image, exif=exif)
    assert "which way up" in str(marks(image, "a.tps", TPS))
