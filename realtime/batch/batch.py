"""A whole run of `foveate process`: plan, hand out the jobs, and gather what they made."""

import contextlib
import tempfile
from collections.abc import Callable, Generator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from foveate.config import Settings
from foveate.config.errors import UsageError
from foveate.realtime.batch.combined import Combined
from foveate.realtime.batch.executors import cluster, local_pool, spread
from foveate.realtime.batch.inputs import find_inputs
from foveate.realtime.batch.job import Job, Report, run_job
from foveate.realtime.batch.names import SUMMARY, Kind, result_name
from foveate.realtime.batch.overview import listed_in, place_of, with_earlier, write_partial
from foveate.realtime.batch.plan import make_plan
from foveate.realtime.batch.progress import ProgressBar
from foveate.realtime.batch.record import Outcome, make_provenance, publish
from foveate.realtime.outputs.claims import claimed, refuse_existing
from foveate.realtime.outputs.fields import Selection
from foveate.realtime.outputs.lines import Unwritable, make_folder
from foveate.realtime.outputs.summary import Summary
from foveate.realtime.sources.files import source_name

AMENDING = 30.0  # Seconds for which the run of a single file waits for its turn at the summary.


@dataclass(frozen=True)
class Request:
    """What the command line asked for. `named` holds the path given for each kind of output."""

    inputs: list[Path]
    named: dict[Kind, Path]
    out: Path | None
    settings: Settings
    selection: Selection
    start: float = 0.0
    end: float | None = None
    overwrite: bool = False
    jobs: int = 1
    cluster: str | None = None
    sequence: float | None = None


class Batch:
    """Making one checks everything, and writes nothing.

    Attributes:
        outcomes: those of the inputs that are done, in order.
        skipped: how many inputs an earlier run has left nothing to do for.
    """

    def __init__(self, request: Request) -> None:
        self._request = request
        self.inputs = find_inputs(request.inputs, sequences=bool(request.sequence))
        self._provenance = make_provenance(
            request.settings, request.selection, request.start, request.end, request.sequence
        )
        many = len(request.inputs) > 1 or request.inputs[0].is_dir()
        self._plan = make_plan(
            self.inputs,
            request.named,
            request.out,
            self._provenance,
            several=len(self.inputs) > 1 if request.sequence else many,
            summarised=many,
            overwrite=request.overwrite,
        )
        if request.cluster and any(each.role == "stream" for each in self._plan.missing[0]):
            raise UsageError("with --cluster, a video cannot go to standard output")
        self._here = not request.cluster and (request.jobs == 1 or len(self.inputs) == 1)
        self._combined: list[Combined] = []
        self.outcomes: list[Outcome] = []
        self.skipped = 0

    def run(self, done: Callable[[Summary], None], *, show_progress: bool = False) -> None:
        """`done` is told of each input, in order."""
        with contextlib.ExitStack() as claims:
            self._claim(claims)
            try:
                self._work(done, show_progress)
            except BaseException:
                with contextlib.suppress(Unwritable, OSError):
                    if self._plan.summary and self.outcomes:
                        write_partial(self._plan.summary, self.outcomes)
                raise
            for combined in self._combined:
                combined.finish(self._provenance, self.outcomes)
            if summary := self._plan.summary or self._earlier_summary(claims):
                searched = any(path.is_dir() for path in self._request.inputs)
                outcomes = with_earlier(summary, self.outcomes, keep_failed=not searched)
                write_partial(summary, outcomes)
                publish(summary, self._provenance, outcomes)

    def _claim(self, claims: contextlib.ExitStack) -> None:
        """The outputs of all inputs. Each job claims its own."""
        if self._request.out:
            make_folder(self._request.out)
        if self._plan.summary:
            claims.enter_context(claimed(self._plan.summary))
        for target in self._plan.combined:
            if target.role == "result":
                make_folder(target.path.parent)
                claims.enter_context(claimed(target.path))
                if not self._request.overwrite:  # Another run may have made it meanwhile.
                    refuse_existing(target.path)

    def _earlier_summary(self, claims: contextlib.ExitStack) -> Path | None:
        """One file gets no summary, but one that lists it must not keep its old rows."""
        if not self._request.out or self.skipped:
            return None
        summary = self._request.out / SUMMARY
        if place_of(self.outcomes[0]) not in map(place_of, listed_in(summary)):
            return None
        claims.enter_context(claimed(summary, AMENDING))
        return summary

    def _work(self, done: Callable[[Summary], None], show_progress: bool) -> None:
        with contextlib.ExitStack() as stack:
            self._begin(stack)
            jobs = [self._job(number) for number in range(len(self.inputs))]
            due = [job for job in jobs if job.targets or not self._plan.earlier[job.number]]
            self.skipped = len(jobs) - len(due)
            report = None
            if show_progress:
                report = stack.enter_context(ProgressBar(due)).report
            made = stack.enter_context(contextlib.closing(self._execute(due, report)))
            for job, earlier in zip(jobs, self._plan.earlier, strict=True):
                outcome = earlier if earlier and not job.targets else next(made)
                if report and outcome is not earlier:
                    report(job.number, outcome.summary.frames, 1.0)
                self._gather(job, outcome)
                done(outcome.summary)
            next(made, None)  # Lets the workers end in good order.

    def _begin(self, stack: contextlib.ExitStack) -> None:
        request = self._request
        # A cluster's workers do not share this machine's temporary folder.
        scratch = Path.cwd() if request.cluster else Path(tempfile.gettempdir())
        for target in self._plan.combined:
            self._combined.append(combined := Combined(target, request.selection, scratch))
            stack.callback(combined.close)
            combined.discard_pieces()

    def _job(self, number: int) -> Job:
        request, targets = self._request, self._plan.missing[number]
        if not request.out:
            lines = [each.direct if self._here else each.piece(number) for each in self._combined]
            targets = lines + targets
        each = self.inputs[number]
        return Job(
            number,
            each,
            tuple(targets),
            request.settings,
            request.selection,
            self._provenance,
            request.overwrite,
        )

    def _execute(self, jobs: list[Job], report: Report | None) -> Generator[Outcome, None, None]:
        if self._here:
            return (run_job(job, report) for job in jobs)
        if self._request.cluster:
            return spread(jobs, partial(cluster, self._request.cluster))
        return spread(jobs, partial(local_pool, min(self._request.jobs, len(jobs)), report))

    def _gather(self, job: Job, outcome: Outcome) -> None:
        out, each = self._request.out, job.input
        for combined in self._combined:
            if out and outcome.fingerprint:
                combined.take(out / result_name(each.place, combined.kind, each.is_picture))
            elif not out and not self._here:
                combined.take(combined.piece(job.number).path)
        self.outcomes.append(replace(outcome, place=source_name(each.place.as_posix())))
