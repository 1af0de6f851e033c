"""A collection as strict JSON, and as a report."""

from ensemble_core.analysis.many_tables.standings import standings
from ensemble_core.analysis.many_tables.verdict import key_figures, left_out, outcome
from ensemble_core.engine.collection import Collection
from ensemble_core.engine.study import Study
from ensemble_core.export.summary import Json, strict
from ensemble_core.stats.ranks import critical_difference
from ensemble_core.wording import count


def describe_collection(collection: Collection) -> Json:
    found = standings(collection)
    verdict = outcome(collection, found)
    summary = {
        "tables": {name: _table(study, found.scores[name]) for name, study in collection.studies.items()},
        "ranks": {method.id: rank for method, rank in found.mean_ranks.items()},
        "friedman_p": found.friedman_p,
        "critical_difference": verdict and critical_difference(len(found.methods), len(found.tables)),
        "pairs": [pair.described() for pair in found.pairs],
        "failed": dict(collection.failed),
        "not_ranked": {
            "tables": found.tables_left_out,
            "methods": {method.id: reason for method, reason in found.methods_left_out.items()},
        },
        "verdict": verdict
        and {
            "best": verdict.best.id,
            "beats": [method.id for method in verdict.beaten],
            "too_few_tables": verdict.too_few,
            "tables_needed": found.tables_needed,
            "text": verdict.text,
        },
    }
    return dict(strict(summary))


def collection_report(collection: Collection) -> bytes:
    """One HTML file with the verdict and every chart whose fits are done."""
    from ensemble_core.export.document import render
    from ensemble_core.export.paper import collection_procedure
    from ensemble_core.views.many_tables.catalog import charts_of

    found = standings(collection)
    verdict = outcome(collection, found)
    return render(
        "many_tables.html",
        title=f"{count(len(collection.methods), 'method')} over {count(len(collection.studies), 'table')}",
        verdict=verdict,
        figures=key_figures(found) if verdict else (),
        left_out=left_out(collection, found),
        charts=charts_of(collection),
        procedure=collection_procedure(collection, found),
    )


def _table(study: Study, scores: dict[str, float]) -> Json:
    task = study.task
    return {
        "metric": study.chosen_metric.name,
        "scores": scores,
        "target": task.options.target,
        "task": task.kind,
        "rows": len(task.y),
        "failed": {method.id: reason for method, reason in study.failed.items()},
        "doubts": [notice.message for notice in (*task.table.notices, *task.notices) if notice.doubt],
    }
