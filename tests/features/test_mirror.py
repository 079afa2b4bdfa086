import pytest

from partwhole.data.toys import BIRD_PARTS
from partwhole.features.mirror import mirror_regions


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Left Eye", "right eye"),
        ("L_eye", "R_eye"),
        ("eye.r", "eye.l"),
        ("l-eye", "right_eye"),
        ("LShoulder", "RShoulder"),
        ("wingL", "wingR"),
        ("leftwing", "rightwing"),
        ("L_F_Paw", "R_F_Paw"),
        ("LF hoof", "RF hoof"),
        ("paw_hl", "paw_hr"),
        ("legL1", "legR1"),
        ("left bright spot", "right bright spot"),
        ("left eye, right corner", "right eye, left corner"),
    ],
)
def test_sides_are_paired_however_they_are_written(first, second):
    assert mirror_regions([first, "tail", second]) == [[0, 2], [1]]


@pytest.mark.parametrize(
    "names",
    [
        ("bright spot", "b spot"),
        ("upright", "up"),
        ("cleft", "bright"),
        ("lump", "rump"),
        ("lefteye", "eye"),
        ("L_F_Paw", "R_B_Paw"),
        ("legL1", "legR2"),
        ("left eye, left corner", "left eye, right corner"),
        ("Eye", "eye"),
        ("頭", "尾"),
    ],
)
def test_other_names_stay_apart(names):
    assert mirror_regions(names) == [[0], [1]]


def test_a_bird_has_its_eyes_legs_and_wings_in_pairs():
    regions = mirror_regions(list(BIRD_PARTS))
    assert regions == [[0], [1], [2], [3], [4], [5], [6, 10], [7, 11], [8, 12], [9], [13], [14]]
