import json

import pytest
from PIL import Image

from partwhole.cli import main
from partwhole_book.datasets.lookalikes import PARTS, SPECIES, lookalikes

pytestmark = pytest.mark.slow

NAMES = ("<img src=x onerror=alert(1)>", "{{ 7 * 7 }} &amp; $x$", "é" + "long" * 20)
TAIL = '<i>"tail"</i>'


def write_lookalikes(folder):
    """Under awkward names, and with the last bird in the wrong folder."""
    specimens, species = lookalikes(7)
    species[-1] = species[0]
    coco = {
        "categories": [{"id": 1, "keypoints": [TAIL if part == "tail" else part for part in PARTS]}]
    }
    coco |= {"images": [], "annotations": []}
    for number, (bird, name) in enumerate(zip(specimens, species, strict=True)):
        file = f"{NAMES[SPECIES.index(name)]}/bird {number}.png"
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(bird.image).save(folder / file)
        coco["images"].append({"id": number, "file_name": file})
        points = [value for y, x in bird.points for value in (x, y, 2)]
        marks = {"bbox": bird.box[[1, 0, 3, 2]].tolist(), "keypoints": points}
        coco["annotations"].append({"image_id": number, "category_id": 1} | marks)
    (folder / "marks.json").write_text(json.dumps(coco))


def test_the_report_reads_offline_on_a_phone(browser, tmp_path, capsys):
    write_lookalikes(birds := tmp_path / "birds")
    report = tmp_path / "report"
    options = ["--annotations", birds / "marks.json", "--words", 4, "--folds", 3, "--jobs", 1]
    assert (
        main([*map(str, ["evaluate", "beyond", birds, *options, "--json", "--report", report])])
        == 0
    )
    found = json.loads(capsys.readouterr().out)

    page = browser.new_page(viewport={"width": 390, "height": 800})
    requests, faults = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: faults.append(error))
    page.goto(address := (report / "index.html").as_uri())
    assert [url for url in requests if not url.startswith("data:")] == [address] and not faults
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert page.evaluate("[...document.images].every(image => image.naturalWidth && image.alt)")

    assert page.inner_text("#accuracy") == f"{found['accuracy']:.1f}%"
    assert page.locator("#confusion bdi").all_inner_texts() == found["classes"] == sorted(NAMES)
    counts = page.locator("#confusion td[class]").all_inner_texts()
    assert counts == [str(count) for row in found["confusion"] for count in row]
    assert page.locator("#mistakes small").first.inner_text() == f"{NAMES[0]}/bird 20.png"
    wrong = 21 - sum(row[k] for k, row in enumerate(found["confusion"]))
    assert page.locator("#mistakes img").count() == wrong
    assert page.locator("body > :last-child").inner_text().startswith("partwhole ")
    pair = page.locator(".pair").filter(has_text=NAMES[0]).filter(has_text=NAMES[1])
    assert pair.locator(".part").inner_text() == TAIL and pair.locator("img").count() == 8
    links = [link.get_attribute("href") for link in page.locator("a:not([href^='#'])").all()]
    assert sorted(links) == sorted(path.name for path in report.glob("*.csv")) and len(links) == 7
