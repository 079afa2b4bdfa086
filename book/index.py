# %% [markdown]
# # Parts and Wholes
#
# How does a machine recognise a whole from its parts? This book takes two papers that answer by hand-built steps. It explains them from the ground up, runs all 45 of their equations, and repeats their experiments on the real data.

# %% tags=["remove-input"]
from partwhole.ommer.scene import find_base
from partwhole.plots.compositions import draw_curves
from partwhole.plots.regions import draw_regions
from partwhole.plots.style import panels, picture
from partwhole.xie import crop_to_box
from partwhole.xie.outline import Segmenter, outline, part_labels
from partwhole_book.datasets import examples
from partwhole_book.experiments.results import Results
from partwhole_book.figures.xie import draw_parts
from partwhole_book.page import quote, require, show

image, object_source = examples.running_object()
bird, bird_source = examples.running_bird()
frame = crop_to_box(bird)
(regions,) = part_labels(outline(bird), [Segmenter()])
figure, (found, given) = panels(2, height=2.4)
picture(found, image, "parts that are found", fade=0.5)
draw_curves(found, find_base(image).curves, width=2.2)
draw_regions(given, frame.image, regions, "parts that are given")
draw_parts(given, frame.points)
show(
    figure,
    f"Left, the curves that the first method finds. {object_source} Right, the regions that the second grows from given points. {bird_source}",
)

# %% tags=["remove-cell"]
results = Results()
quote(
    hierarchy=f"{results.score('ommer.full', 30):.1f}",
    literal=f"{results.score('ommer.first_reading', 30):.1f}",
    all_nodes=f"{results.score('ommer.all_nodes', 30):.1f}",
    matching=f"{results.score('xie.gpp40', 'fixed'):.1f}",
    with_points=f"{results.score('ours.cub.parts', 'fixed'):.1f}",
    bare=f"{results.score('ours.cub.nothing', 'fixed'):.1f}",
    objects=f"{results.score('ours.caltech.default', 30):.1f}",
    one_look=f"{results.score('pretrained.cub.nothing.plain', 'fixed'):.1f}",
    guided=f"{results.score('pretrained.cub.nothing', 'fixed'):.1f}",
)
require(
    lambda records: (
        records["ommer.first_reading"].scores(30).mean()
        < 53.0 - 2
        < min(
            records[f"ommer.{name}"].scores(30).mean()
            for name in ("all_nodes", "full", "control.random_tree", "control.leaves")
        )
    ),
    "the local maxima fall short; all nodes do not, nor our variant with any tree or none",
)
require(
    lambda records: abs(records["xie.gpp40"].scores("fixed").mean() - 66.35) <= 2,
    "Hierarchical Part Matching reproduces",
)

# %% [markdown]
# - ***Learning Top-Down Grouping of Compositional Hierarchies for Recognition***, by {cite:t}`ommer`, finds curves and merges them into a tree. The paper reports 53.0% on Caltech-101. As section 3.5 describes it, the method falls short, at {{ literal }}%. [As its abstract does](#all-nodes), it comes within two points, at {{ all_nodes }}%, but with under half of the paper's gain over its baseline. [A variant of ours](#trying-the-suspects) reaches {{ hierarchy }}%, and [does as well with a random tree, or with none](#ommer-controls).
# - ***Hierarchical Part Matching for Fine-Grained Visual Categorization***, by {cite:t}`xie`, cuts a bird into regions around given points. Its score reproduces, at {{ matching }}% against 66.35 on a re-saved copy of CUB-200-2011, and so does most of its gain. The regions earn that. Its table of learned groups does not follow from its algorithm, and its phrases add next to nothing.
# - **[Our own methods](18_fisher.ipynb)** build on what worked. They name {{ with_points }}% of the birds with the points, and {{ bare }}% from a bare photograph. On Caltech-101 they reach {{ objects }}%.
# - **[A pretrained network](22_tokens.ipynb)**, which brings outside data, names {{ one_look }}% of the bare birds. At the same cost, letting found parts aim it raises that to {{ guided }}%.
#
# | To | Go to |
# |---|---|
# | learn the subject | [the first chapter](00_overview.ipynb). You need linear algebra, basic probability and NumPy. |
# | classify your own photographs | [your own images](17_own_images.ipynb) |
# | judge the reproduction | [the report](report.ipynb), and then [run it yourself](reproduce.md) |
# | teach from it | [the course plan and the notebooks](teaching.md) |
# | borrow the code | [the library reference](library.md) |
#
# ## Why read this today?
#
# Not for the accuracy. If that is all you need, use the network, which [the library offers too](23_closer.ipynb#on-your-own-photographs).
#
# But these methods learn from a few thousand images and nothing else, on a laptop, and you can look at every step. They teach ideas that are still in use: soft assignment, pooling, alignment and calibration. And they show what it takes to turn a paper into a result, for several of the equations are wrong as printed.
