"""The `export` command."""

import sys
from argparse import Namespace

from ensemble_core.cli import outputs
from ensemble_core.cli.predicting import decided_study, finishing
from ensemble_core.cli.streams import say
from ensemble_core.export.handover.bundle import handing_over
from ensemble_core.files import write_atomically
from ensemble_core.model.choice import method_to_use
from ensemble_core.model.training import final_fit


def export(args: Namespace) -> None:
    outputs.check_outputs([(args.model, outputs.MODEL)], [args.study])
    study = decided_study(args)
    with finishing(args) as finish:
        model = finish(final_fit(study, method_to_use(study, args.method)))
        handover = finish(handing_over(study.task, model))
    write_atomically(args.model, handover.zip(study, args.coverage))
    say(f"Wrote {model.method.label}. Unpack it and follow README.txt. {handover.contents}", sys.stderr)
