import pickle
import struct

import cv2
import numpy as np
import pillow_heif
import pytest
import tifffile
from PIL import Image, ImageOps
from skimage import data

from partwhole.core.arrays import as_rgb
from partwhole.core.errors import InputError
from partwhole.data.exposure import check_contrast
from partwhole.data.images import read_header, read_image

PHOTO = data.chelsea()[50:130, 100:220]
LOSSY = 4  # the mean error that a codec may make; a turned or scrambled image makes about 40


def oriented(orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    return exif


def mean_error(pixels):
    return abs(pixels.astype(int) - PHOTO).mean()


@pytest.mark.parametrize(
    ("name", "mode", "options"),
    [
        ("a.png", "RGB", {}),
        ("a.TIFF", "RGB", {"compression": "tiff_lzw"}),
        ("a.bmp", "RGB", {}),
        ("a.webp", "RGB", {"lossless": True}),
        ("a.png", "RGBA", {}),
        ("a.tif", "CMYK", {}),
    ],
)
def test_lossless_formats_give_the_same_pixels(tmp_path, name, mode, options):
    Image.fromarray(PHOTO).convert(mode).save(tmp_path / name, **options)
    assert np.array_equal(read_image(tmp_path / name), PHOTO)


@pytest.mark.parametrize("name", ["a.png", "a.tif", "a.pnm"])
def test_sixteen_bits_in_colour_and_in_grey(tmp_path, name):
    cv2.imwrite(tmp_path / name, PHOTO[..., ::-1].astype(np.uint16) * 257)
    assert np.array_equal(read_image(tmp_path / name), PHOTO)
    cv2.imwrite(tmp_path / name, PHOTO[..., 0].astype(np.uint16) * 257)
    assert np.array_equal(read_image(tmp_path / name), PHOTO[..., [0, 0, 0]])


@pytest.mark.parametrize("name", ["a.png", "a.tif", "a.webp"])
@pytest.mark.parametrize(("orientation", "turns"), [(6, 1), (3, 2), (8, 3)])
def test_exif_orientation_is_applied(tmp_path, name, orientation, turns):
    exif = oriented(orientation)
    Image.fromarray(np.rot90(PHOTO, turns)).save(tmp_path / name, exif=exif, lossless=True)
    assert np.array_equal(read_image(tmp_path / name), PHOTO)


@pytest.mark.parametrize("mode", ["L", "P", "1", "LA"])
def test_grey_and_palette_images(tmp_path, mode):
    image = Image.fromarray(PHOTO).convert(mode)
    image.save(tmp_path / "a.png")
    assert np.array_equal(read_image(tmp_path / "a.png"), image.convert("RGB"))


def test_transparent_pixels_are_white(tmp_path):
    Image.new("RGBA", (4, 4), (10, 20, 30, 0)).save(tmp_path / "a.png")
    assert (read_image(tmp_path / "a.png") == 255).all()


def test_resaving_equals_a_jpeg_file(tmp_path):
    Image.fromarray(PHOTO).save(tmp_path / "a.png")
    Image.fromarray(PHOTO).save(tmp_path / "a.jpg", quality=75)
    assert np.array_equal(read_image(tmp_path / "a.png", resave=75), read_image(tmp_path / "a.jpg"))


def test_unreadable_files_are_named_with_their_cause(tmp_path):
    Image.fromarray(PHOTO).save(tmp_path / "whole.jpg")
    (tmp_path / "cut.jpg").write_bytes((tmp_path / "whole.jpg").read_bytes()[:1500])
    (tmp_path / "page.jpg").write_text("<html>")
    for name, cause in (("cut", "truncated"), ("page", "not an image"), ("gone", "No such file")):
        with pytest.raises(InputError, match=f"{name}.jpg: .*{cause}"):
            read_image(tmp_path / f"{name}.jpg")


@pytest.mark.parametrize("side", [9000, 60000])
def test_a_huge_image_is_refused_from_its_header_alone(tmp_path, side):
    (tmp_path / "huge.ppm").write_bytes(f"P6 {side} {side} 255 ".encode())
    with pytest.raises(InputError, match="over 80 megapixels"):
        read_image(tmp_path / "huge.ppm")


@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_orientation_is_undone_as_pillow_undoes_it(tmp_path, orientation):
    Image.fromarray(PHOTO).save(path := tmp_path / "a.png", exif=oriented(orientation))
    assert np.array_equal(read_image(path), ImageOps.exif_transpose(Image.open(path)))
    assert np.array_equal(read_image(path, upright=False), PHOTO)


@pytest.mark.parametrize("mode", ["L", "P", "RGBA", "CMYK"])
@pytest.mark.parametrize("name", ["a.tif", "a.png"])
def test_a_turned_file_and_its_pillow_image_give_the_upright_pixels(tmp_path, name, mode):
    upright = Image.fromarray(PHOTO).convert("RGB" if (name, mode) == ("a.png", "CMYK") else mode)
    upright.transpose(Image.Transpose.ROTATE_90).save(tmp_path / name, exif=oriented(6))
    assert np.array_equal(read_image(tmp_path / name), upright.convert("RGB"))
    with Image.open(tmp_path / name) as opened:
        for _ in range(2):  # the user's image is not changed by the first use
            assert np.array_equal(as_rgb(opened), upright.convert("RGB"))
        assert opened.filename.endswith(name)


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.tif", "a.webp", "a.gif", "a.avif"])
@pytest.mark.parametrize("orientation", [1, 6])
def test_a_pillow_image_that_was_sent_to_a_worker_gives_the_same_pixels(
    tmp_path, name, orientation
):
    Image.fromarray(PHOTO).save(tmp_path / name, exif=oriented(orientation))
    with Image.open(tmp_path / name) as opened:
        received = pickle.loads(pickle.dumps(opened))
    assert np.array_equal(as_rgb(received), read_image(tmp_path / name))


def test_a_tag_of_an_unusual_type_does_not_hide_the_orientation(tmp_path):
    orientation = struct.pack("<HHIHH", 0x0112, 3, 1, 6, 0)
    resolution_as_text = struct.pack("<HHI4s", 0x011A, 2, 3, b"72")
    exif = b"Exif\0\0II*\0\x08\0\0\0\2\0" + orientation + resolution_as_text + bytes(4)
    Image.fromarray(np.rot90(PHOTO)).save(tmp_path / "a.jpg", exif=exif, quality=95)
    assert mean_error(read_image(tmp_path / "a.jpg")) < LOSSY


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.webp"])
@pytest.mark.parametrize("tags", [b"nonsense", b"II*\0\x08\0\0\0\x09\0\x12", b"II*\0"])
def test_damaged_tags_leave_the_image_as_stored(tmp_path, name, tags):
    Image.fromarray(PHOTO).save(tmp_path / name, exif=b"Exif\0\0" + tags, quality=95)
    assert mean_error(read_image(tmp_path / name)) < LOSSY


@pytest.mark.parametrize(("orientation", "turns"), [(1, 0), (6, 1)])
def test_a_phones_heic_is_read_upright(tmp_path, orientation, turns):
    stored = pillow_heif.from_pillow(Image.fromarray(np.rot90(PHOTO, turns)))
    stored.save(path := tmp_path / "IMG.HEIC", exif=oriented(orientation).tobytes(), quality=90)
    assert mean_error(read_image(path)) < LOSSY
    path.write_bytes(path.read_bytes()[:-500])
    with pytest.raises(InputError, match=r"IMG\.HEIC: "):
        read_image(path)


def test_a_tiff_that_states_its_twelve_bits_is_scaled(tmp_path):
    grey = PHOTO[..., 0]
    first, second = (grey.astype(np.uint16) << 4).reshape(-1, 2).T
    packed = np.stack([first >> 4, second >> 8, second & 255], axis=1).astype(np.uint8)
    tifffile.imwrite(path := tmp_path / "a.tif", packed.reshape(len(grey), -1))
    with tifffile.TiffFile(path, mode="r+b") as tiff:
        tiff.pages[0].tags["BitsPerSample"].overwrite(12)
        tiff.pages[0].tags["ImageWidth"].overwrite(grey.shape[1])
    assert np.array_equal(read_image(path)[..., 0], grey)


def test_a_raw_files_preview_is_not_taken_for_the_photograph(tmp_path):
    Image.fromarray(PHOTO).save(tmp_path / "DSC.NEF", "TIFF")
    with pytest.raises(InputError, match=r"DSC\.NEF: a camera's raw file"):
        read_image(tmp_path / "DSC.NEF")


def test_an_image_with_nothing_to_see_is_told_from_a_dim_one():
    with pytest.raises(ValueError, match=r"nothing to see.*black"):
        check_contrast(PHOTO // 17)
    with pytest.raises(ValueError, match=r"nothing to see.*one colour"):
        check_contrast(np.full((9, 9, 3), (255, 0, 90), np.uint8))
    check_contrast(PHOTO // 8)


@pytest.mark.parametrize("compression", [None, "zlib"])
@pytest.mark.parametrize("byteorder", "<>")
@pytest.mark.parametrize(("orientation", "turns"), [(1, 0), (6, 1)])
def test_a_deep_tiff_with_a_plane_for_each_colour(
    tmp_path, compression, byteorder, orientation, turns
):
    planes = np.moveaxis(np.rot90(PHOTO, turns), 2, 0).astype(np.uint16) * 257
    options = {"compression": compression, "byteorder": byteorder, "planarconfig": "separate"}
    tags = [(274, "H", 1, orientation)]
    tifffile.imwrite(tmp_path / "a.tif", planes, photometric="rgb", extratags=tags, **options)
    assert np.array_equal(read_image(tmp_path / "a.tif"), PHOTO)
    assert read_header(tmp_path / "a.tif").upright == PHOTO.shape[:2]


@pytest.mark.parametrize("kind", [np.uint8, np.uint16])
@pytest.mark.parametrize("options", [{}, {"byteorder": ">"}, {"compression": "zlib"}])
def test_a_tiff_whose_zero_is_white(tmp_path, kind, options):
    grey = np.rot90(PHOTO[..., 0]).astype(kind) * (np.iinfo(kind).max // 255)
    tags = [(274, "H", 1, 6)]
    tifffile.imwrite(tmp_path / "a.tif", ~grey, photometric="miniswhite", extratags=tags, **options)
    assert np.array_equal(read_image(tmp_path / "a.tif"), PHOTO[..., [0, 0, 0]])


@pytest.mark.parametrize("name", ["a.tif", "a.png", "a.pnm"])
@pytest.mark.parametrize("bits", [10, 12, 14])
@pytest.mark.parametrize("channels", [0, slice(None)])
def test_a_cameras_few_bits_are_named_in_spite_of_a_hot_pixel(tmp_path, name, bits, channels):
    samples = PHOTO[..., channels].astype(np.uint16) << (bits - 8)
    samples[3, 3] = 65535
    cv2.imwrite(tmp_path / name, samples)
    with pytest.raises(InputError, match=f"{name}: it uses at most {bits} bits"):
        read_image(tmp_path / name)


def test_a_dark_image_of_eight_bits_is_read_as_it_is(tmp_path):
    Image.fromarray(PHOTO // 8).save(tmp_path / "a.png")
    assert np.array_equal(read_image(tmp_path / "a.png"), PHOTO // 8)


def test_a_jpeg_without_its_end_marker_is_told_how_to_be_saved(tmp_path):
    Image.fromarray(PHOTO).save(path := tmp_path / "a.jpg", quality=90)
    path.write_bytes(path.read_bytes()[:-2])
    with pytest.raises(InputError, match=r"a\.jpg: .*end marker.*save it again"):
        read_image(path)


def test_a_jpeg_over_pillows_own_limit_is_decoded_at_a_quarter(tmp_path, monkeypatch):
    large = Image.fromarray(np.rot90(PHOTO)).resize((320, 480), Image.Resampling.NEAREST)
    large.save(tmp_path / "a.jpg", exif=oriented(6), quality=95, subsampling=0)
    monkeypatch.setattr("partwhole.data.images.MAX_MEGAPIXELS", 0.1)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 50_000)
    assert mean_error(read_image(tmp_path / "a.jpg")) < LOSSY
    assert read_header(tmp_path / "a.jpg") == ((480, 320), 6, 4)


def test_a_jpeg_has_a_limit_too(tmp_path):
    Image.fromarray(PHOTO).save(path := tmp_path / "a.jpg")
    sizes = struct.pack(">BHH", 8, 80, 120), struct.pack(">BHH", 8, 30_000, 30_000)
    path.write_bytes(path.read_bytes().replace(*sizes, 1))
    with pytest.raises(InputError, match="over 400 megapixels"):
        read_image(path)
