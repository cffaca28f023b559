"""The graph of Figure 3: terms that share a rule, and their neighbours in a word space."""

import os
from itertools import combinations
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

from sentirule.errors import InputError, import_extra
from sentirule.io.atomic import atomic_output
from sentirule.rules.extension import RulesTable, checked_rules
from sentirule.vectors.space import Similarity, WordVectors

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from networkx import Graph

CO_OCCURRENCE, SIMILARITY = "co-occurrence", "similarity"
MAX_DRAWN_TERMS = 300

_FORMATS = ("graphml", "png", "svg", "pdf")


def rule_graph(
    rules: RulesTable,
    vectors: WordVectors | None = None,
    neighbours: int = 2,
    similarity: Similarity = "cosine",
) -> "Graph":
    """A NetworkX `MultiDiGraph` of terms. An edge's `kind` is "co-occurrence" or "similarity".

    Terms of one rule co-occur, both ways, with that rule's `support`. A similarity edge goes from
    a rule's term to its neighbour. A node's `in_rule` is false if it is only a neighbour.
    """
    table = checked_rules(rules, "support").sort("support")
    graph = import_extra("networkx", "papers").MultiDiGraph()
    between_words = "lift" in table.columns and "adsup" not in table.columns
    for left, right, support in table.select("antecedent", "consequent", "support").iter_rows():
        terms = [*left, right] if between_words else left
        graph.add_nodes_from(terms, in_rule=True)
        for first, second in combinations(terms, 2):
            for ends in (first, second), (second, first):
                graph.add_edge(*ends, CO_OCCURRENCE, kind=CO_OCCURRENCE, support=support)
    near = {} if vectors is None else vectors.neighbours(list(graph), neighbours, similarity)
    for term, others in near.items():
        for word, closeness in others:
            graph.add_node(word, in_rule=word in near)
            graph.add_edge(term, word, SIMILARITY, kind=SIMILARITY, similarity=closeness)
    return graph


def graph_format(path: str | os.PathLike[str]) -> str:
    """The format that `save_graph` would write."""
    if (suffix := Path(path).suffix.lower()[1:]) not in _FORMATS:
        raise InputError(f"A graph's file name must end in .{', .'.join(_FORMATS)}; not {path}.")
    return suffix


def save_graph(graph: "Graph", path: str | os.PathLike[str]) -> None:
    """Write GraphML or a picture (PNG, SVG or PDF), by the file's extension."""
    networkx, suffix = import_extra("networkx", "papers"), graph_format(path)
    with atomic_output(path) as stream:
        if suffix == "graphml":
            numbered = networkx.MultiDiGraph()  # GraphML wants an id of its own for every edge
            numbered.add_nodes_from(graph.nodes(data=True))
            numbered.add_edges_from(
                (a, b, number, data) for number, (a, b, data) in enumerate(graph.edges(data=True))
            )
            networkx.write_graphml(numbered, stream)
        else:
            with import_extra("matplotlib", "papers").rc_context({"text.parse_math": False}):
                _draw(graph, networkx).savefig(stream, format=suffix, dpi=110, bbox_inches="tight")


def _draw(graph: "Graph", networkx: ModuleType) -> "Figure":
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D

    if len(graph) > MAX_DRAWN_TERMS:
        raise InputError(
            f"A picture holds {MAX_DRAWN_TERMS} terms, and this graph has {len(graph):,}. "
            "Use fewer rules, or write a .graphml file."
        )
    side = 4 + 0.9 * len(graph) ** 0.5
    figure = Figure(figsize=(1.3 * side, side))
    axes: Any = figure.subplots()
    # Unconnected terms are kept a few steps apart; a spring layout would fling them to the edges.
    steps = dict(networkx.shortest_path_length(graph.to_undirected()))
    distances = {a: {b: steps[a].get(b, 3) for b in graph} for a in graph}
    places = networkx.kamada_kawai_layout(graph, distances)
    styles = {CO_OCCURRENCE: ("#0b6aa2", "solid", 0), SIMILARITY: ("#c75b12", "dashed", 0.15)}
    for kind, (colour, line, bend) in styles.items():
        networkx.draw_networkx_edges(
            networkx.DiGraph([(a, b) for a, b, key in graph.edges(keys=True) if key == kind]),
            places,
            ax=axes,
            edge_color=colour,
            style=line,
            connectionstyle=f"arc3,rad={bend}",
            node_size=1500,
        )
    for term, in_rule in graph.nodes(data="in_rule"):
        box = {"boxstyle": "round", "fc": "#dcecf7" if in_rule else "white", "ec": "#888"}
        axes.text(*places[term], term, ha="center", va="center", bbox=box)
        axes.update_datalim([places[term]])
    keys = [Line2D([], [], color=c, linestyle=line, label=k) for k, (c, line, _) in styles.items()]
    figure.legend(handles=keys, loc="lower center", ncols=2, frameon=False)
    axes.autoscale_view()
    axes.set_axis_off()
    return figure
