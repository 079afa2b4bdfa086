import numpy as np
import pytest
from PIL import Image

from partwhole.data.annotation import Annotation
from partwhole.data.images import read_image
from partwhole.data.placement import place

STORED = (80, 120)
UPRIGHT_ONLY, BOTH_WAYS, STORED_ONLY = (110, 40), (60, 40), (40, 110)


def portraits(folder, *points, orientation=6):
    exif = Image.Exif()
    exif[0x0112] = orientation
    Image.new("RGB", STORED[::-1]).save(path := folder / "a.jpg", exif=exif)
    marks = [Annotation("a.jpg", None, np.array([(10, 10), point]), STORED) for point in points]
    return place([path] * len(marks), marks)


def test_marks_that_fit_only_the_upright_portrait_settle_the_others(tmp_path):
    found = portraits(tmp_path, UPRIGHT_ONLY, BOTH_WAYS)
    assert [each.size for each in found] == [STORED[::-1]] * 2
    assert found[1].points[1].tolist() == list(BOTH_WAYS)


@pytest.mark.parametrize("others", [(), (UPRIGHT_ONLY, STORED_ONLY)])
def test_marks_that_fit_both_ways_are_refused_with_the_cause(tmp_path, others):
    message = str(portraits(tmp_path, BOTH_WAYS, *others)[0])
    assert "a.jpg: its EXIF orientation" in message and "fit both ways" in message


def test_marks_on_the_stored_pixels_are_refused_only_if_the_image_is_turned(tmp_path):
    assert "on its side" in str(portraits(tmp_path, STORED_ONLY)[0])
    assert portraits(tmp_path, STORED_ONLY, orientation=1)[0].size == STORED


def test_marks_shrink_with_a_huge_jpeg(tmp_path, monkeypatch):
    pixels = np.zeros((400, 600), np.uint8)
    pixels[200:204, 440:444] = 255
    Image.fromarray(pixels).save(path := tmp_path / "a.jpg", quality=95)
    monkeypatch.setattr("partwhole.data.images.MAX_MEGAPIXELS", 0.1)
    box = np.array([100, 400, 200, 80])
    marks = Annotation("a.jpg", box, np.array([[201.5, 441.5]]), (400, 600))
    found, resized = place([path] * 2, [marks, marks._replace(size=(100, 150))])
    small = read_image(path)[..., 0]
    found.check(small.shape)
    assert found.points.tolist() == np.argwhere(small == small.max()).tolist()
    assert found.box.tolist() == [25, 100, 50, 20]
    assert "annotated at (100, 150)" in str(resized)
