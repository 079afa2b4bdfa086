# %% [markdown]
# # Reproduction report
#
# This page first says what was shown of each paper. It then gives every published number and every other claim its verdict, and lists each erratum and departure, and the limits of the evidence. Each measured number is a link to [its settings and the command that remakes it](records.ipynb).

# %% tags=["remove-input"]
import numpy as np

from partwhole.plots.style import panels
from partwhole_book.experiments.catalogue import EXPERIMENTS
from partwhole_book.experiments.published import TOLERANCE
from partwhole_book.experiments.results import Results, gain
from partwhole_book.page import quote, require, say, show, table
from partwhole_book.record_links import linked
from partwhole_book.tables.report import own_table, published_table


def draw_agreement(axis, tolerance):
    """The diagonal of a plot of published against measured, and the band that counts as equal."""
    ends = np.array([0, 75])
    axis.fill_between(ends, ends - tolerance, ends + tolerance, color="0.88", lw=0)
    axis.set(
        xlim=ends, ylim=ends, xlabel="published, per cent", ylabel="measured, per cent"
    )


results = Results()
norms = {"per_region": "xie.gpp40", "whole_norm": "xie.control.whole_norm.gpp40"}
quote(
    **{
        name: linked(f"{results.score(own, 'fixed'):.2f}", own)
        for name, own in norms.items()
    }
)
numbers = results.numbers()
figure, axis = panels(height=4.2)
draw_agreement(axis, TOLERANCE)
kinds = {
    "Ommer": "ommer",
    "Xie, Table 2": "xie.t2",
    "Table 3": "xie.t3",
    "Table 4": "xie.t4",
    "Tables 5 and 6": ("xie.t5", "xie.t6"),
}
for (title, start), marker in zip(kinds.items(), "Dos^v", strict=True):
    own = numbers[numbers.index.str.startswith(start)]
    axis.scatter(own["published"], own["measured"], 22, marker=marker, label=title)
for name, row in numbers[numbers.index.str.startswith("ommer")].iterrows():
    axis.annotate(
        EXPERIMENTS[name].title,
        (row["published"], row["measured"]),
        (0, 32) if row["verdict"] == "higher" else (0, -50),
        textcoords="offset points",
        ha="center" if row["verdict"] == "higher" else "left",
        arrowprops={"arrowstyle": "-", "color": "0.5"},
    )
axis.legend(loc="lower right")
show(
    figure,
    "Every published number against ours. The grey band is two points wide on each side of equality.",
    name="fig-report-agreement",
)
counts = numbers["verdict"].value_counts()
say(
    f"Of {len(numbers)} published numbers, {counts.get('reproduced', 0)} are reproduced, and {counts.get('variant', 0)} is reached by a variant of ours. Ours is higher in {counts.get('higher', 0)}, and lower in {counts.get('lower', 0)}."
)

# %% [markdown]
# ## What was shown
#
# Each paper reports a score, claims a gain over its own baseline, and credits that gain to its ideas. A program can reach the first without confirming the others, so each has its own verdict. Gains are in points, with their 95% intervals. A gain leads to the settings of the model that makes it, and the words after it to those of the model that it is compared with.

# %% tags=["remove-cell"]
gains = {
    "literal_gain": ("ommer.first_reading", "ommer.baseline", 30),
    "all_nodes_gain": ("ommer.all_nodes", "ommer.baseline", 30),
    "variant_gain": ("ommer.full", "ommer.baseline", 30),
    "learned_tree": ("ommer.full", "ommer.control.random_tree", 30),
    "any_tree": ("ommer.full", "ommer.control.leaves", 30),
    "shifts": ("ommer.full", "ommer.control.no_shift", 30),
    "literal_shifts": ("ommer.first_reading", "ommer.first_reading.no_shift", 30),
    "curves": ("ommer.control.leaves", "ommer.control.clusters", 30),
    "literal_curves": ("ommer.first_reading", "ommer.first_reading.clusters", 30),
    "matching_gain": ("xie.gpp40", "xie.baseline", "fixed"),
    "regions": ("xie.refined", "xie.baseline", "fixed"),
    "borders": ("xie.refined", "xie.control.cut_voronoi", "fixed"),
    "groups": ("xie.structure3", "xie.refined", "fixed"),
    "phrases": ("xie.gpp40", "xie.control.bases40", "fixed"),
}
scores = {
    "literal": "ommer.first_reading",
    "all_nodes": "ommer.all_nodes",
    "variant": "ommer.full",
    "random_tree": "ommer.control.random_tree",
    "no_tree": "ommer.control.leaves",
}
quote(**{name: linked(results.gain(*pair), pair[0]) for name, pair in gains.items()})
quote(
    **{
        name: linked(f"{results.score(own, 30):.1f}", own)
        for name, own in scores.items()
    }
)


def as_the_verdicts_say(records):
    found = {name: gain(records, *pair) for name, pair in gains.items()}
    literal, *others = (records[name].scores(30).mean() for name in scores.values())
    helps = ("shifts", "regions", "borders", "groups")
    does_not = ("learned_tree", "any_tree", "curves", "literal_curves", "phrases")
    return (
        literal < 53 - 2 < min(others)
        and all(found[name].positive for name in helps)
        and not any(found[name].positive for name in does_not)
    )


require(as_the_verdicts_say, "the verdicts of these two lists")

# %% [markdown]
# **Ommer, Sauter and Buhmann.** As section 3.5 describes it, the method falls short. As the abstract does, it comes within two points of its score, with under half its gain. A variant of ours reaches that score too, and so do a random tree and none.
#
# - **The score, 53.0: within two points under one of the paper's two readings.** With the local maxima voting, we measure {{ literal }}. [With all the nodes](#all-nodes), we measure {{ all_nodes }}; there eq. 18 stands as printed, on posteriors that we built to agree. Our variant, whose leaves vote beside the maxima, has {{ variant }}. With a random tree it has {{ random_tree }}, and with no tree {{ no_tree }}. Every score but that of all the nodes needs our repair of eq. 18.
# - **The gain over the bag, 11.7: not reproduced.** The local maxima gain {{ literal_gain }} over [our bag](#settings-ommer-baseline), all the nodes {{ all_nodes_gain }}, and our variant {{ variant_gain }}. Our bag is about six points better than the paper's.
# - **Learned top-down grouping: no benefit found.** In our variant it gains {{ learned_tree }} over [a random tree](#settings-ommer-control-random-tree), and {{ any_tree }} over [none](#settings-ommer-control-leaves). On [objects that are moved into clutter](08_ommer_results.ipynb#is-it-only-because-the-objects-are-centred), it beats neither three random trees nor the bag.
# - **The shape model: it helps our variant**, by {{ shifts }} over [no shift](#settings-ommer-control-no-shift), on one split. The local maxima alone gain {{ literal_shifts }} [from it](#settings-ommer-first-reading-no-shift). Its estimate of the centre does not follow a moved object.
# - **Curves as the smallest parts: no benefit found.** Against plain clusters of edges they gain {{ literal_curves }} [under the tree](#settings-ommer-first-reading-clusters), and {{ curves }} [without it](#settings-ommer-control-clusters). The clusters win by [which patches they keep and how many](08_ommer_results.ipynb#coverage-or-shape), and not by their shape.
#
# **Xie, Tian, Yan and Zhang.** The score reproduces, and most of the gain. Of the three contributions, the regions hold.
#
# - **The score, 66.35: reproduced**, at {{ per_region }}. That is on a re-saved copy of the images, with the groups copied from Table 1, and with our scaling of each region.
# - **The gain over the pyramid, 32.4: lower**, at {{ matching_gain }}. [Our pyramid](#settings-xie-baseline) is about four points better than the paper's.
# - **Regions for the parts: they hold**, and gain {{ regions }} over [the pyramid](#settings-xie-baseline). The annotated points earn nearly all of that: the foreground and the contours gain {{ borders }} over [plain cells about the points](#settings-xie-control-cut-voronoi).
# - **Learning groups of parts: not reproduced.** The paper's algorithm does not give its Table 1. Copied in, those groups gain {{ groups }} over [the regions alone](#settings-xie-refined).
# - **Phrases: no benefit found on this split.** They gain {{ phrases }} over [single words with as many bases](#settings-xie-control-bases40), and under half a point on the others.
#
# ## Published numbers
#
# A number counts as *reproduced* if ours is within two points of it. That is about four of the papers' own standard deviations, which leaves room for the settings that they do not state. The share of patches in use is no accuracy, and must come within a tenth of the paper's; we set that limit after we had measured it. The verdict *variant* means that the row's number is close, but is not that of the paper's method as written; the paper's own readings are judged above. The ± is our standard deviation over the splits, and the training images are counted in each class. `partwhole claims` prints the same numbers.

# %% tags=["remove-input"]
for source in ("Ommer", *(f"Xie Table {number}" for number in range(2, 7))):
    say(f"**{source.replace(' Table', ', Table')}**")
    table(published_table(results, source), index=False)

# %% [markdown]
# ## Our own experiments
#
# These have no published number to reproduce. Chapters [18](18_fisher.ipynb) to 20 have the methods. Each headline stands beside the best figure without a neural network that we could trace, with the same things given at test time. We ran none of those methods, and know some only at second hand, as the chapters say. Higher figures exist that we could not open, so we claim no record.
#
# The birds are scored on the fixed split, and Caltech-101 with 30 training images in each class.
#
# (defaults)=
# The papers' two classifiers each have an experiment for their defaults, which `partwhole train` uses. The compositional one then scales every image to 300 pixels, where the paper's experiments keep its size. That experiment has the first split alone. HPM then learns its codebook from the training images alone, and has our agglomerated groups in place of the paper's.

# %% tags=["remove-input"]
say("**Our methods**")
table(own_table(results, "ours"), index=False)
say(
    "**The paper's two readings of the compositional model, and our controls.** Most have one or two of its five splits, and the last column compares on those alone."
)
table(own_table(results, "ommer", against="ommer.full"), index=False)
say("**Our controls for Hierarchical Part Matching**")
table(own_table(results, "xie"), index=False)

# %% [markdown]
# **With a pretrained network.** [These experiments](22_tokens.ipynb) use outside data, and cannot be compared with any above. Caltech-101 is tested on at most 20 images of each class.

# %% tags=["remove-input"]
table(own_table(results, "pretrained"), index=False)

# %% [markdown]
# ## Other claims
#
# Each rule was fixed before its measurement, but for the one on HPM's gain, which copies Ommer's. A claim *holds* if all of its conditions are met, and *holds in part* if some are. A difference is paired, with a 95% interval over the classes. Open a claim for its rule and its evidence.

# %% tags=["remove-input"]
say(results.verdicts(folded=True))

# %% [markdown]
# ## Errata
#
# | Where | As printed | What we do |
# |---|---|---|
# | [Ommer, eqs. 1-2](#ommer-2) | An open curve's length omits its chord, so a half circle gets 2. | Count the chord. |
# | [Ommer, eq. 4](#ommer-4) | The smaller angle must exceed 90°; the prose says either. | Take the larger. |
# | [Ommer, section 3.3](05_base.ipynb#two-places-where-we-had-to-choose) | "Minimal" $\zeta$ for the most circular curves. | Take the maximal. |
# | [Ommer, section 3.3](06_hierarchy.ipynb#keeping-the-best-nodes) | A leaf or the root is never a local maximum. | Test their one neighbour. |
# | [Ommer, eq. 13](#ommer-13) | The weights do not sum to one. | Normalise them. |
# | [Ommer, eq. 16](#ommer-16) | An equality that holds only up to a factor. | Normalise over the classes. |
# | [Ommer, eq. 20](#ommer-20) | A class is farthest from itself. | Zero the diagonal, and read the rest as squares. |
# | [Xie, section 3.2](#xie-1) | Crops have the same size, and at most 300 pixels. | The longer side is 300. |
# | [Xie, section 4.1](10_foreground.ipynb#grabcut) | GrabCut needs pixels that the crop removed. | Keep a margin. |
# | [Xie, eq. 7](#xie-7) | The prose charges an arc's tail, and the formula its head. | Follow the formula. |
# | [Xie, eq. 10](#xie-10) | $a_{ij}$ for the node. | Read $v_{ij}$. |
# | [Xie, eq. 16](#xie-16) | An average over regions that intersect; none do. | Average where both exist. |
# | [Xie, Table 1](13_structure.ipynb#table-1-cannot-come-from-this-algorithm) | Not an output of eqs. 13-18. | Take it as given. |
#
# ## Departures
#
# | What | Why | Its effect |
# |---|---|---|
# | A temperature in Ommer's eq. 5 | The features' scale is not stated. | [Bags](02_bags.ipynb#the-hidden-temperature) |
# | Caltech images over 600 pixels are shrunk | The method has one scale. | 103 images; not measured |
# | A low-rank kernel for the first posterior | The exact fit takes over an hour for each split. | [No loss](#low-rank-shortcut), on 17 classes at a time |
# | Calibration of eq. 18 | It falls to chance without. | [Shape model](#repair-of-eq-18) |
# | The leaves vote beside the local maxima | The paper names the maxima, or all nodes. Cross-validation chose this mixture, which is ours and all but tied with all nodes. | [Results](#trying-the-suspects) |
# | A ridge about 15 times as large for the first posterior | It has about 8 times as many samples as the second, and they overlap. | [The hierarchy](06_hierarchy.ipynb#where-does-the-posterior-come-from); not measured apart |
# | Each region's vector scaled to length one | Xie's text names no norm. | HPM scores {{ per_region }}% with it, and {{ whole_norm }}% with one norm for the whole |
# | GrabCut at half size, 4 iterations | Time. | [Foreground](10_foreground.ipynb#grabcut) |
# | Our own boundary cues under the UCM | gPb is slow, and needs learned weights. | Not measured; [U = 0](15_xie_results.ipynb#what-do-grabcut-and-the-contours-add) shows what ours add |
# | Our own SIFT and SVM solver | Speed, and no compiled dependency. | Tested against VLFeat and LIBLINEAR |
# | Flat SIFT patches are left out | They make LLC singular. | Not measured |
#
# ## Settings that we chose
#
# [Every search is listed](choices.ipynb) with its trials, and so is each setting that we fixed without one. The searches used training images only.
#
# (first-seen-on-test-images)=
# **Some ideas were first compared on test images**, in rough prototypes that came before these searches.
#
# - On Caltech-101: square roots of the bags; the temperature of eq. 5; a joint classifier in place of pairs; softening the global posterior in eq. 18, a forerunner of our repair; the local classifier with and without the shift and the whole bag; and a shape model on clusters of edges, which became a control.
# - On the birds: scaling each region's vector; Voronoi cells with a cut-off; 40 bases without phrases, which became a control; and a channel for colour.
#
# Those searches chose the temperature, the calibration, the local classifier's widths, the region's norm and the cut-off again on training images, and they confirm the colour channel. Informal trials on training images kept the square roots. So no search saw its test images, but the project as a whole did, and the experiments that use these ideas may be slightly flattered.
#
# (what-was-known)=
# ## What we knew when we chose
#
# A choice made on training images can still be steered by a test score that prompted it. This is the order of events for the hierarchy.
#
# | Choice | Test scores that we knew by then |
# |---|---|
# | The first reading, its settings, and the repair of eq. 18 | Those of [rough prototypes](#first-seen-on-test-images) |
# | Its controls: no shift, no retraining, a random tree, clusters under the tree, and the leaves alone | The same |
# | Proposing that the leaves vote beside the maxima | The maxima alone had 48.3 and the leaves alone 54.1, on either side of the paper's 53.0. An informal trial on the training images of a third of the classes had also favoured this mixture, and all the nodes, over the maxima. |
# | The search among readings, which kept that mixture | The same. It was committed before the mixture was scored. |
# | Three more splits for our variant | Its 51.9 on the first two |
# | The controls of our variant, with their own ridges and calibrations | The first reading's controls, and our variant's score |
# | Scoring all the nodes, with eq. 18 as printed | All of the above. Our variant had 52.8, and 51.5 on two splits with posteriors that agree. The search had all but tied the two choices of nodes. The design and the rule for its verdict were committed before it was scored. |
# | The moved objects, and the two controls for the clusters' coverage | All of the above. Their designs and rules were committed before they were scored. |
#
# For Hierarchical Part Matching and for our own methods, [the prototypes](#first-seen-on-test-images) and the list below say the same.
#
# ## Limits of the evidence
#
# - **Our birds are a copy.** All 11,788 images were re-saved at JPEG quality 75. We [measured the cost](15_xie_results.ipynb#what-does-our-copy-of-the-data-cost) on the 50 species whose originals we have.
# - **Our copies came from public mirrors**, which `data_manifest/` names. They have the published counts. We could not compare them with the official archives, and the download code was tested against a local server only.
# - **We had the papers' texts without their figures.** Our figures follow the captions. Ommer's list of references was cut off, so that its pairwise coupling is Hastie and Tibshirani's is our inference.
# - **The searches for our own methods without a network came after their test scores.** They test each step and term on training images. The steps themselves, their sizes and the finder of parts come from informal trials on training images, which have no records. The unsigned channel for Caltech-101 is [a second attempt](#simplifying), made after the first had been scored.
# - **The pretrained network has seen photographs like ours.** Both sets' training images were among the queries that gathered its training data. Our Caltech-101 splits are our own, so those queries very probably include some of our *test* images. We ran only its smallest size, on a processor.
# - **The test images of `objects` and of the network had been scored before.** Their first classifier had no bias, and the plain network saw only a central square. That gave 80.8 for `objects`; 94.3 and 85.6 for one view on Caltech-101 and on the birds; and 87.0 for the guided views. A rough probe with a bias, on the whole photograph, had scored 87.8 on the same test birds, and that is why we judged 85.6 too low. We then chose the classifier, the view and both designs on training images, and scored each once more.
# - **The discovered parts came last**, when the plain and the guided network's test scores were known. Their design comes from [informal trials](choices.ipynb#fixed-without-a-search) on training images, and was committed before any test image was scored. Their limits of stability were set on birds, and checked on the same collections of Caltech-101 that the chapter shows.
# - **The masks' quality is model-labelled.** We had no true masks for CUB-200-2011.
# - **Each run has one seed.** The rows of Xie's tables share one codebook, so their spread leaves out its variation. Another codebook has moved a score on the fixed split by up to 0.8 points. The search and the experiments on the original files come from such another one. [Another kind of processor](#another-processor) keeps the scores within that range, but changes many single predictions.
# - **The hierarchy's reading was chosen after test scores were known**, as [the table above](#what-was-known) says. [The readings](#ommer-readings) that we did not try are listed.
# - **On centred objects, each random tree has one seed.** An interval over the classes cannot see its luck. On moved objects, three seeds lay within a point of each other.
# - **Ommer's controls chose only their ridge and their calibration.** Their other settings are the whole model's, and they have one or two of its five splits.
# - **The intervals treat the classes as the only source of noise.** [They leave out](#paired-intervals) the variation between splits.
