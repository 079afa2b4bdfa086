# %% [markdown]
# # Do parts still matter?
#
# In [the last chapter](22_tokens.ipynb), every pooling worked on tokens that the network had already summed up by itself. No pooling can recover what the look did not show. And a look shows little: it shrinks the photograph to a few hundred patches, of which a distant bird's head gets a handful.
#
# That suggests another use for parts. They can say *where to look next*. This chapter builds a finder on the tokens, and lets it aim a look at the bird and another at its head. Then it gives Ommer's ideas their turn, with no annotation at all, and ends with all the book's methods side by side. As before, these results rest on [outside data](22_tokens.ipynb).

# %%
import json

import numpy as np
import pandas as pd

from partwhole.features.codebook import learn_codebook
from partwhole.features.pooling import unit_length
from partwhole.features.views import square
from partwhole.plots.style import BLUE, ORANGE, RED, YELLOW, panels, picture
from partwhole.pretrained.pooling import bumps
from partwhole.pretrained.probes import fit_probe, peaks
from partwhole_book.datasets import tokens as stored
from partwhole_book.datasets.stand_ins import CAT_PARTS
from partwhole_book.exercises import check
from partwhole_book.experiments.pretrained import clusters
from partwhole_book.experiments.results import Results, gain
from partwhole_book.figures import tokens as draw
from partwhole_book.page import (
    pipeline,
    quote,
    remake,
    require,
    show,
    slider,
    table,
)
from partwhole_book.places import shipped
from partwhole_book.tables.comparisons import gains_by_protocol
from partwhole_book.tables.searches import gain_table, trial_gain, trial_table

results = Results()
pictures = stored.pictures()

# %% tags=["remove-input"]
pipeline("pretrained", "finder")

# %% [markdown]
# ## A finder from one photograph
#
# [Finding the parts](19_finding.ipynb) with our own descriptors took clues about sharpness and borders, kernels, and well over a thousand marked birds. On tokens, a linear function will do. We saw that an eye's token is like other eyes' tokens, so there should be a direction $\mathbf q$ in which eyes stand out. We ask for a map
#
# $$h_m = \mathbf q \cdot \mathbf t_m + b$$
#
# that is 1 at the part and falls to 0 around it, where $b$ is a constant. The target $y_m$ is the Gaussian bump about the marked point. Each *patch* is one training sample, so a single marked photograph gives 256 of them. Stack their tokens as the rows of $\mathbf X$, and subtract the mean row. Ridge regression, with $\lambda = 0.3$, then solves
#
# $$(\mathbf X^\top \mathbf X + \lambda \mathbf I)\, \mathbf q = \mathbf X^\top \mathbf y,$$
#
# and $b$ makes the map's mean equal to the target's. Such a linear function of a frozen network is called a *probe*. We fit one to the nose of one cat.

# %%
look = stored.stored_look("cat")
cat = stored.marked_cat()
targets = bumps(look, cat.points)  # a row for each part
names = list(CAT_PARTS)

t = unit_length(look.tokens).astype(float)
X = t - t.mean(axis=0)
y = targets[names.index("nose")]
q = np.linalg.solve(X.T @ X + 0.3 * np.eye(384), X.T @ y)
b = y.mean() - t.mean(axis=0) @ q

probe = fit_probe([look], [targets])
turned = stored.stored_look("turned cat")
maps = probe(turned)
nose_map = unit_length(turned.tokens) @ q + b
assert np.allclose(nose_map, maps[names.index("nose")], atol=1e-3)


# %% tags=["remove-input"]
def found(part):
    index = names.index(part)
    (peak,) = peaks(maps[[index]], turned)
    figure, axes = panels(3, height=2.5)
    picture(axes[0], cat.image, "the one mark")
    axes[0].plot(*cat.points[index, ::-1], "o", color=RED, mec="white")
    draw.draw_patches(axes[1], maps[index], "the new picture's map", vmin=0, vmax=0.5)
    picture(axes[2], pictures["turned cat"], "where to look next")
    draw.draw_window(axes[2], square(peak, 50, turned.shape), YELLOW)
    return figure


slider(
    found,
    f"A probe that has learned from one model-labelled point, applied to the same cat, shrunk and turned. {stored.SOURCE}",
    name="fig-closer-probe",
    start={"part": "nose"},
    part=["nose", "left eye", "right eye", "forehead"],
)

# %% [markdown]
# One click was enough for {numref}`fig-closer-probe`. The probe for one eye also answers to the other, which is a reason to let left and right share a region. The learned $\mathbf q$ is a query in the sense of the last chapter: attention to this map, with $\beta = 20$, gave that chapter's *found parts*. The constant $b$ cancels in the softmax.
#
# Finding the same cat again is easy, of course. The real test has other birds, of other species.
#
# ## Three looks
#
# Our method looks at a photograph three times.
#
# 1. **A glance** at the whole photograph, at only 112 pixels. One probe says how much of each patch the bird covers. Its target is [the rough mask](19_finding.ipynb#where-is-the-bird) from the box and the points, and to make its map finer we cut each patch into 3 by 3 cells, with a linear function for each. We keep the cells above a level, and take the box of the strongest connected blob.
# 2. **The object.** We look at a square about that box, a fifth larger than its longer side, at 224 pixels. A second probe gives a map for each part, and one for the *focus*.
# 3. **A close look** at a square about the focus, at 112 pixels. Its side is {{ share }} of the last one's.
#
# The focus is the place where the marked points crowd most densely. On a bird that is the head, which has the beak, the eyes, the crown and more. Defining it by the crowd means that the method needs no part's name, and will look closely at whatever you marked closely.
#
# The vector for the SVM may join the three class tokens and the 12 found parts, each with a weight that we shall choose. Marks teach only the probes, which learn from 500 training birds. After that every photograph is treated as bare, in training too.
#
# ### How many marked birds?
#
# We trained the probes on ever fewer birds, five times each, and judged them on 500 other training birds. The counts in {numref}`fig-closer-marks` are birds *in all*, and not of each species.

# %% tags=["remove-input"]
finder = results.ours["pretrained.study.finder"]
counts = results.parameters("pretrained.study.finder")["marked"]
boxes_found = 100 * (finder["overlaps"] > 0.5).mean(axis=2)
heads_found = 100 * (finder["errors"] < 0.1).mean(axis=2)
figure, axes = panels(2, height=2.8, sharey=True)
for axis, shares, title in zip(
    axes, (boxes_found, heads_found), ("the box", "the head"), strict=True
):
    axis.plot(counts, shares, ".", color="0.7")
    axis.plot(counts, shares.mean(axis=1), color=BLUE)
    axis.set(xscale="log", ylim=(0, 102), xlabel="marked birds", title=title)
    axis.set_xticks(counts, counts)
axes[0].set_ylabel("found, per cent")
show(
    figure,
    "Finders on CUB-200-2011's training birds: each draw in grey, and their mean in blue. A box is found if it shares over half of its union with the true one. A head is found if the focus is off by less than a tenth of the box's longer side. The head is always sought in the best finder's window.",
    name="fig-closer-marks",
)
remake("pretrained.study.finder")

# %% tags=["remove-cell"]
quote(
    head_of_one=f"{heads_found[0].mean():.0f}",
    box_of_one=f"{boxes_found[0].mean():.0f}",
    box_of_thirty=f"{boxes_found[counts.index(30)].mean():.0f}",
    box_of_all=f"{boxes_found[-1].mean():.0f}",
    box_by_hand=f"{100 * (results.ours['ours.cub.nothing']['overlaps'] > 0.5).mean():.0f}",
)
require(
    lambda records: (
        (records["pretrained.study.finder"]["errors"][0] < 0.1).mean() > 0.9
        and (records["pretrained.study.finder"]["overlaps"][3] > 0.5).mean() > 0.8
    ),
    "one marked bird finds most heads, and thirty find most boxes",
)

# %% [markdown]
# Once the bird is well framed, a probe from a *single* marked bird finds the head of {{ head_of_one }}% of the others. The box takes more, perhaps because one photograph shows only one kind of background. One bird finds {{ box_of_one }}% of the boxes, thirty find {{ box_of_thirty }}%, and 500 find {{ box_of_all }}%. Our finder without a network learned from fifty times as many birds as those thirty, and found {{ box_by_hand }}% of the test birds' boxes.

# %% [markdown]
# ### Choosing the design
#
# We fixed the sizes of the looks and the margin beforehand, so that the three together cost one and a half looks at 224 pixels. The rest we chose on the training images of 50 species that include the sparrows and the terns, since look-alikes are what is left to get wrong. We varied one setting at a time, and kept a change if it raised the mean of the accuracies at 1, 5 and 20 images a class. [The report](report.ipynb#settings-that-we-chose) lists every step.

# %% tags=["remove-input"]
chosen = results.parameters("pretrained.selection")["chosen"]
settings = {
    "the weight of the look at the object": 1,
    "of the glance": chosen["overview_weight"],
    "of the close look": chosen["close_weight"],
    "of all the found parts together": chosen["parts_weight"],
}
table(pd.DataFrame({"chosen": {k: f"{v:g}" for k, v in settings.items()}}))
remake("pretrained.selection")

# %% tags=["remove-cell"]
quote(share=f"{100 * chosen['share']:.0f}%")
require(
    lambda records: (
        [
            records["pretrained.selection"].parameters["chosen"][f"{name}_weight"] > 0
            for name in ("overview", "close", "parts")
        ]
        == [False, True, True]
    ),
    "the search drops the glance, and keeps the close look and the pooled parts",
)

# %% [markdown]
# The search gave no weight to the glance, which serves only to aim. So the final vector has two class tokens, the bird's and the head's, and the pooled parts. The calls were close: without the parts, the mean accuracy was only a third of a point lower.

# %% [markdown]
# ### Three controls
#
# Three looks might beat one simply because they cost more. But the plain look of the last chapter has 400 patches, and our three have 384 together. So it is already a control of equal cost, which spends its patches evenly.
#
# A second control keeps only the look at the object. It tells us how much of any gain is just a crop to the bird.
#
# A third takes three looks of our sizes at *fixed places*. Its second look is the central square, its third is where the head lies on average, and it may pool each part where that lies on average. To be fair to it, we let it choose its own settings, by the same search.


# %% tags=["remove-cell"]
def control_keeps_one_look(records):
    own = records["pretrained.selection.fixed"].parameters["chosen"]
    return not any(own[f"{name}_weight"] for name in ("overview", "close", "parts"))


require(control_keeps_one_look, "the control does best with its central look alone")

# %% tags=["remove-input"]
remake("pretrained.selection.fixed")

# %% [markdown]
# That control threw away all but its central look. So on these species, more looks at fixed places did not help, and we did not take it to the test images.
#
# ### On the test birds
#
# We fixed the designs, and then scored the test images. An earlier form of the method [had been scored on them before](report.ipynb#limits-of-the-evidence). With one and five images a class, the probes are still those of the 500 marked birds, whose species they were never told.

# %% tags=["remove-input"]
rows = {
    "one look": "pretrained.cub.nothing.plain",
    "the object alone": "pretrained.cub.nothing.object",
    "three, guided": "pretrained.cub.nothing",
}
sizes = {"1 a class": 1, "5 a class": 5, "fixed split": "fixed"}
plain, cropped, guided = rows.values()
contests = {
    "guided over one look": (guided, plain),
    "the object alone over one look": (cropped, plain),
    "guided over the object alone": (guided, cropped),
}
table(results.rows(rows, list(sizes.values())))
table(gains_by_protocol(results, contests, sizes))
remake(*rows.values())

# %% tags=["remove-cell"]
quote(
    guided=f"{results.score(guided, 'fixed'):.1f}",
    guided_gain=str(results.gain(guided, plain, "fixed")),
    crop_gain=str(results.gain(cropped, plain, "fixed")),
)
require(
    lambda records: (
        all(gain(records, guided, plain, size).positive for size in sizes.values())
        and [gain(records, guided, cropped, size).positive for size in sizes.values()]
        == [False, True, True]
    ),
    "guided looks beat one look of equal cost, and beat the crop from five images a class on",
)

# %% [markdown]
# At equal cost, aiming the looks gains {{ guided_gain }} points on the fixed split. The gain is real, and it is small. The crop alone brings {{ crop_gain }} of it, and all of it when there is only one image a class. The head and the parts seem to pay only once the SVM has several examples to weigh them by.
#
# At {{ guided }}%, we are at about the 89.6 that the makers report for their next larger network, with no marks. Their largest, with some fifty times our weights, reaches 91.6. Parts are no substitute for that.

# %% [markdown]
# ## Ommer's idea: parts that nobody marked
#
# The first paper uses no annotation. It makes parts by clustering, notes each one's shift from the object's centre, and merges parts into larger ones. Each step has a simple counterpart on tokens. These are our adaptations, and not the paper's algorithm.
#
# ### Clusters
#
# We run k-means on tokens, and share each token among the centres by [soft assignment](#ommer-5). A cluster's weights then serve as a region. {numref}`fig-closer-clusters` does this for two pictures, each by itself.


# %% tags=["remove-input"]
def clustered(count):
    figure, axes = panels(2, height=3.2)
    for axis, name in zip(axes, ("cat", "motorcycle"), strict=True):
        own = stored.stored_look(name).tokens
        members = clusters.assign(own, learn_codebook(unit_length(own), count))
        draw.draw_members(axis, pictures[name], members)
    return figure


slider(
    clustered,
    f"Each picture's tokens, divided among so many clusters of its own. {stored.SOURCE}",
    name="fig-closer-clusters",
    count=[2, 3, 5, 8, 12],
)

# %% [markdown]
# With few clusters, the object parts from its background. With more, the regions begin to look like parts, though nobody asked for any. In the experiment, though, 16 clusters have to serve all of Caltech-101, so that a region means the same in every image. Most are then absent from any one image. So we give each region's vector a square length equal to its share of the weight, and an absent one counts for nothing. The control is a grid of 16 cells.
#
# ### Shifts
#
# For a centre, we need to know which patches lie on the object. We borrow a clue from [the first finder](19_finding.ipynb#where-is-the-bird): background runs out to the border. So a patch's weight is how unlike it is to the most similar token on the border:
#
# $$o_m \propto 1 - \max_{n \text{ on the border}} \mathbf t_m \cdot \mathbf t_n$$
#
# The weights are scaled to add up to one. The centre is the weighted mean of the patches' places, as in [eq. 13](#ommer-13), and their weighted deviation is the object's spread. Then each patch is shared among [nine bins of shifts](20_objects.ipynb), measured in spreads. The control keeps the weights $o_m$, but its nine bins are fixed to the picture.

# %%
moved = stored.stored_look("moved motorcycle")
directions = unit_length(moved.tokens)
on_border = np.pad(np.zeros((14, 14), bool), 1, constant_values=True).ravel()

o = 1 - (directions @ directions[on_border].T).max(axis=1)
o /= o.sum()
centre = o @ moved.places

assert np.allclose(o, clusters.objectness(moved.tokens), atol=1e-5)
print(f"The centre is at row {centre[0]:.0f} and column {centre[1]:.0f} of 224.")

# %% tags=["remove-input"]
image = pictures["moved motorcycle"]
figure, axes = panels(3, height=2.5)
draw.draw_patches(axes[0], o, "unlike the border")
axes[0].plot(*centre[::-1], "+", color=RED, markersize=12, mew=2)
for axis, bins, title in zip(
    axes[1:],
    (clusters.by_place, clusters.by_shift),
    ("fixed bins", "shifts"),
    strict=True,
):
    draw.draw_members(axis, image, bins(o) / o.clip(o.mean()), title)
show(
    figure,
    f"An object off the centre. Left, the patches' weights and their centre. Then the bin that takes most of each patch, for bins that are fixed and for bins that follow. {stored.SOURCE}",
    name="fig-closer-shifts",
)

# %% [markdown]
# In {numref}`fig-closer-shifts`, the fixed bins put the motorcycle into the upper left four. The shifts follow it up and to the left, but only a part of the way, because the empty canvas keeps some weight and pulls the centre back. Caltech-101's objects are nearly all centred, which would hide any gain from this. So we run the study twice: on the images as they are, and with each shrunk to five eighths and moved into a random corner of a plain canvas, as here.
#
# ### Merging
#
# Last, we join the two clusters that most often lie next to each other, and repeat that eight times. Each union is one more region. The control has unions of the same sizes, of random clusters.
#
# ### What they are worth
#
# Both studies squeeze each whole image into one look at 224 pixels, and use only the training images of the last chapter's first split of Caltech-101: all 30 of each class as they are, and 12 of them moved.

# %% tags=["remove-input"]
centred = results.ours["pretrained.study.centred"]
off_centre = results.ours["pretrained.study.moved"]
alone = ["the mean", "a grid", "clusters", "the object's mean", "fixed bins", "shifts"]
ideas = {
    "clusters over a grid": ("clusters", "a grid"),
    "shifts over fixed bins": ("shifts", "fixed bins"),
    "shifts over the object's mean": ("shifts", "the object's mean"),
    "merges over none": ("clusters with merges", "clusters"),
    "merges over random ones": ("clusters with merges", "clusters with random merges"),
    "adding clusters to the class token": ("class token and clusters", "class token"),
    "adding merged clusters to it": (
        "class token and clusters with merges",
        "class token",
    ),
    "adding shifts to it": ("class token and shifts", "class token"),
}

# %% [markdown]
# **As they are.** *The object's mean* pools all patches in one region, with the weights $o_m$.

# %% tags=["remove-input"]
table(trial_table(centred, [*alone, "class token"]))
table(gain_table(centred, ideas))

# %% [markdown]
# **Moved off the centre.**

# %% tags=["remove-input"]
table(trial_table(off_centre, [*alone, "class token"]))
table(gain_table(off_centre, ideas))
remake("pretrained.study.centred", "pretrained.study.moved")


# %% tags=["remove-cell"]
def idea_gain(records, study, idea, size):
    return trial_gain(records[f"pretrained.study.{study}"], *ideas[idea], size)


def findings_hold(records):
    def gained(study, idea, size=1):
        return idea_gain(records, study, idea, size)

    return (
        gained("centred", "clusters over a grid").mean < 0
        and abs(gained("centred", "shifts over fixed bins").mean) < 0.5
        and gained("moved", "clusters over a grid").mean > 20
        and gained("moved", "shifts over fixed bins").positive
        and gained("moved", "shifts over the object's mean").mean < 0
        and all(
            gained("centred", "adding shifts to it", n).positive for n in (1, 5, 20)
        )
        and all(
            gained(study, "merges over random ones").positive
            and not any(gained(study, "merges over none", n).positive for n in (1, 5))
            and gained(study, "adding clusters to the class token").mean < 0
            and all(gained(study, "adding shifts to it", n).mean < 1.5 for n in (1, 5))
            for study in ("centred", "moved")
        )
    )


require(
    findings_hold, "Ommer's ideas help patch tokens, but the class token only a little"
)
intervals = len(sizes) * (len(contests) + 2 * len(ideas))
quote(intervals=intervals, lucky=round(intervals / 20))

# %% [markdown]
# On centred objects, regions that follow the object gain nothing over fixed ones. The clusters do a little worse than a grid, and the shifts do as well as fixed bins and no better.
#
# Move the objects, and the grid collapses, as it should. With one image a class, the clusters are then tens of points ahead of it, and the shifts clearly beat the fixed bins. But the plain mean withstands the move about as well as either, and the object's mean, with no bins at all, beats both. Most of the good comes from knowing which patches are the object, and our centre is perhaps too rough to add to that.
#
# Merging gains nothing over not merging. It beats random merging with few images, but only because that does harm. So neither of these two chapters has found a gain from a hierarchy.
#
# The class token, finally, loses little by the move. Joining the clusters to it gains half a point at best, merged or not. Joining the shifts gains about a point on centred objects, at every size, where fixed bins would probably do as well. On moved ones it gains nothing that we can trust.
#
# This chapter has printed {{ intervals }} intervals, of which about {{ lucky }} would exclude zero by luck alone. We have drawn no conclusion from one that barely does.

# %% [markdown]
# ## All the methods, and their cost
#
# {numref}`fig-closer-methods` sets each method's accuracy against the time that it takes to name one photograph. The times come from one benchmark on one core of an {{ processor }}, with other work on the machine: `tests/benchmarks/answers.py`. They include reading the file. Its models learn from a dozen images and know only a few classes, which hardly matters for a linear SVM, but flatters the compositional model, whose classifier grows with the square of their number.


# %% tags=["remove-input"]
def draw_methods(axis, places, **style):
    """A labelled point for each method, at its milliseconds and its accuracy.

    The quickest is labelled on its left, where it can meet no other.
    """
    times, accuracies = zip(*places.values(), strict=True)
    axis.scatter(times, accuracies, 30, **style)
    for name, place in places.items():
        offset, end = (-6, "right") if place[0] == min(times) else (6, "left")
        axis.annotate(
            name,
            place,
            (offset, 0),
            textcoords="offset points",
            ha=end,
            va="center",
            fontsize=8,
        )


times = json.loads((shipped() / "book" / "answer_times.json").read_text())
methods = {
    ("CUB-200-2011", "fixed"): {
        "xie.baseline": "Xie's pyramid, given the box",
        "xie.gpp40": "HPM, given the points",
        "ours.cub.parts": "ours, given the points",
        "ours.cub.box": "given the box",
        "ours.cub.nothing": "bare",
        plain: "one look",
        guided: "three, guided",
    },
    ("Caltech-101", 30): {
        "ommer.baseline": "Ommer's bag",
        "ommer.full": "the compositional hierarchy",
        "ours.caltech.default": "ours",
        "pretrained.caltech.plain": "one look",
    },
}
figure, axes = panels(1, 2, height=6, sharex=True)
for axis, ((data, protocol), titles) in zip(axes, methods.items(), strict=True):
    for uses_network, colour, marker, label in (
        (False, BLUE, "o", "learned from the data set alone"),
        (True, ORANGE, "D", "with a network, and so outside data"),
    ):
        places = {
            title: (times["milliseconds"][name], results.score(name, protocol))
            for name, title in titles.items()
            if name.startswith("pretrained") == uses_network
        }
        draw_methods(axis, places, color=colour, marker=marker, label=label)
    axis.set(title=data, xscale="log", ylim=(30, 100), ylabel="accuracy, per cent")
axes[1].set(xlabel="milliseconds to name one photograph", xlim=(2, 2500))
axes[1].set_xticks([10, 30, 100, 300, 1000], [10, 30, 100, 300, 1000])
figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
show(
    figure,
    "Accuracy with the full training set, against time. The orange methods have had the help of a network that learned from other photographs.",
    name="fig-closer-methods",
)

# %% tags=["remove-cell"]
spent = times["milliseconds"]
quote(
    processor=times["hardware"]["processor"].replace("(R)", ""),
    plain_ms=f"{spent[plain]:.0f}",
    guided_ms=f"{spent[guided]:.0f}",
    objects_ms=f"{spent['pretrained.caltech.plain']:.0f}",
    bare_ms=f"{spent['ours.cub.nothing']:.0f}",
)
assert spent["ours.cub.nothing"] < spent[guided] < spent[plain] < spent["xie.gpp40"]

# %% [markdown]
# One look takes {{ plain_ms }} ms for a bird and {{ objects_ms }} ms for an object, and the three guided ones take {{ guided_ms }} ms. That is less than HPM takes. Our method without a network needs {{ bare_ms }} ms for a bare bird, so it is quicker, and it has learned from nothing but the data set. What the plot leaves out is the cost of training the network, which somebody else has paid.
#
# So do parts still matter? As an *idea*, they have won. On birds, pooling tokens at the parts beats a grid by tens of points and the whole bird by a few, and a transformer pools by attention in every layer. As something that *we* must add to such a network, they are worth a point or two, of which a good share is for telling it where the bird is.

# %% [markdown]
# ## On your own photographs
#
# This is the most accurate classifier in the library. It needs [the extra `pretrained`](17_own_images.ipynb#which-method), and fetches the network, 88 MB, from the model hub when it is first used.
#
# ```bash
# partwhole evaluate objects photos --descriptor dinov2
# partwhole train beyond photos --annotations marks.json \
#     --descriptor dinov2 --out my.model
# partwhole predict my.model new_photos --explain why
# ```
#
# With `objects` it takes the one plain look, and with `beyond` the three guided ones. In Python, both are `partwhole.models.PretrainedClassifier`. For a larger network, give its name on the hub, such as `facebook/dinov2-base`, or a folder that holds it. We have run only the small one. It uses a GPU if torch finds one, which we have not tested.
#
# The [model file](formats.md#models-format-3) holds the probes and the SVM, with the network's name and revision, and checksums of its files. It refuses any other network.
#
# ## Where it came from, and where it lives today
#
# {cite:t}`zhang2014part` detected a bird's head and body, and described each crop with a network. {cite:t}`fu2017look` trained a network to propose where to zoom in, again and again. Our three looks are a small relative of both, in which nothing is trained but three linear functions. {cite:t}`amir2021deep` made parts by clustering tokens, within related kinds of object.
#
# ## Summary
#
# - On a network's tokens, a linear probe learns to find a bird's box from a few dozen marked photographs, and the head within it from one.
# - Looks at the bird and its head, with the pooled parts, beat one plain look of equal cost by a point or two. With one image a class, the crop to the bird is all of that gain. More looks at fixed places gained nothing.
# - Clusters and shifts withstand a moved object where a grid fails, and merging does not help. Beside the class token, the best of them adds about a point.
# - If outside data is allowed, use the network. Add marks if the last point matters.
#
# ## Exercises

# %% [markdown]
# :::{exercise} How large is a head?
# A photograph is 500 by 400 pixels, and a bird's head in it is 40 pixels wide. The plain look shows all of it, as 22 patches across. By hand, set `plain_width` to the head's width in patches. A close look shows a square of 80 pixels, as 8 patches across. Set `close_width` for that.
# :::

# %% tags=["answer"]
plain_width = ...
close_width = ...

# %% [markdown] tags=["solution"]
# :::{admonition} Solution
# :class: dropdown solution
# In the plain look, the head has $22 \cdot 40 / 500$ patches across, fewer than two. In the close look it has four. That is five times as many tokens on the head, from a look with a sixth of the tokens.
# :::

# %% tags=["solution"]
plain_width = 22 * 40 / 500
close_width = 8 * 40 / 80

# %%
check("closer.head_size")

# %% [markdown]
# :::{exercise} The price of a look
# Most of the network's work is the same for each token, so a look's cost is about proportional to its number of patches. Write `cost(sides)`, the cost of a list of looks with these sides in pixels, in units of one look at 224. What do our three cost? What would one plain look cost that showed the head as large as the close look of the last exercise does?
# :::


# %% tags=["answer"]
def cost(sides):
    return ...


# %% [markdown] tags=["solution"]
# :::{admonition} Solution
# :class: dropdown solution
# The number of patches grows with the square of the side. Our looks cost $1/4 + 1 + 1/4$. The close look enlarges by $112/80$, so the plain look would need 700 by 560 pixels, and cost 7.8. In truth it would cost more, since attention compares every token with every other. Knowing where to look buys detail cheaply.
# :::


# %% tags=["solution"]
def cost(sides):
    return sum((side / 224) ** 2 for side in sides)


# %%
check("closer.price")

# %% [markdown]
# :::{exercise} A motorcycle's nose
# Apply the cat's `probe` to the look at the motorcycle, and set `no_cat` to the nose's map, with one value for each patch. First guess whether its highest value will be "higher" or "lower" than on the turned cat, and set `prediction`. What will the method do with such a photograph?
# :::

# %% tags=["answer"]
motorcycle = stored.stored_look("motorcycle")

prediction = ...
no_cat = ...

# %% [markdown] tags=["solution"]
# :::{admonition} Solution
# :class: dropdown solution
# It is far lower, since no token is like a nose's. But a map always has a highest point, and attention always hands out all of its weight. So the method takes a close look at some spot on the motorcycle, and names a class. Look at `--explain`, and at whether the answer is [familiar](17_own_images.ipynb#accept-check-or-unfamiliar).
# :::

# %% tags=["solution"]
prediction = "lower"
no_cat = probe(motorcycle)[names.index("nose")]

# %%
check("closer.no_cat")

# %% [markdown]
# :::{exercise} Points, or mistakes?
# A gain of two points means more at 96% than at 50%. Write `spared(before, after)`, the share of the mistakes that goes away when the accuracy, in per cent, rises from one to the other. Apply it to the accuracies of the guided looks and the plain one, in the table of the test birds. Does it rank the three sizes as the gains in points do?
# :::


# %% tags=["answer"]
def spared(before, after):
    return ...


# %% [markdown] tags=["solution"]
# :::{admonition} Solution
# :class: dropdown solution
# The mistakes fall from $100 - \text{before}$ by the gain. The two rankings differ. In points, the full training set gains least. As a share of the mistakes, it gains about as much as five images a class do, and far more than one, since it has fewer to lose. Say which of the two you mean, when you say where something helps most.
# :::


# %% tags=["solution"]
def spared(before, after):
    return (after - before) / (100 - before)


for title, size in sizes.items():
    share = spared(results.score(plain, size), results.score(guided, size))
    print(f"{title}: {share:.0%}")

# %%
check("closer.mistakes_spared")
