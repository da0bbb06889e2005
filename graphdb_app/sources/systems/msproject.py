"""A Microsoft Project plan saved as XML (MSPDI)."""

import re
from pathlib import Path, PureWindowsPath

from graphdb_app.sources.io import limits, xmlfile
from graphdb_app.sources.options import SourceOptions
from graphdb_app.sources.reading import Reading
from graphdb_app.sources.systems.accounts import PLACEHOLDER
from graphdb_app.sources.systems.builder import UNDATED, Builder, Node, iso_seconds

Fields = dict[str, str]
_LINKS = {"0": "finish-finish", "1": "finish-start", "2": "start-finish", "3": "start-start"}
_PERCENT_LAGS = ("19", "20", "51", "52")
_ELAPSED = ("4", "6", "8", "10", "12", "36", "38", "40", "42", "44")
_DURATION = re.compile(r"PT(?:([\d.]+)H)?(?:([\d.]+)M)?(?:([\d.]+)S)?")


def read(path: Path, options: SourceOptions) -> Reading:
    header: Fields = {}
    records: dict[str, list[Fields]] = {"Task": [], "Resource": [], "Assignment": []}
    links: list[Fields] = []
    # Timephased data is most of a real file; asking for it lets it be dropped at once.
    for element, parent in xmlfile.elements(path, "Project", {*records, "Tasks", "TimephasedData"}):
        if element.tag == "Tasks":
            header = xmlfile.fields(parent)
        elif element.tag in records and not _is_set(found := xmlfile.fields(element), "IsNull"):
            records[element.tag].append(found)
            successor = {"SuccessorUID": found.get("UID", "")}
            links += [xmlfile.fields(link) | successor for link in element.iterfind("PredecessorLink")]
    with limits.expecting("a Project plan", path):
        plan = _Plan(header, path)
    steps = (
        ("task", plan.add_task, records["Task"]),
        ("link", plan.add_link, links),
        ("resource", plan.add_resource, records["Resource"]),
        ("assignment", plan.add_assignment, records["Assignment"]),
    )
    for kind, add, found_records in steps:
        for record in found_records:
            with limits.expecting(
                f"a Project {kind}", f"{path}, UID {record.get('UID') or record.get('SuccessorUID')}"
            ):
                add(record)
    return plan.builder.reading()


def _is_set(record: Fields, name: str) -> bool:
    return record.get(name, "").lower() in ("1", "true")


def _hours(duration: str | None) -> float:
    """Working time: PT40H0M0S is five days of eight hours."""
    if duration is None:
        return UNDATED
    if not (found := _DURATION.fullmatch(duration)):
        raise ValueError(f"{duration!r} is not a duration such as PT8H0M0S")
    hours, minutes, seconds = (float(part or 0) for part in found.groups())
    return hours + minutes / 60 + seconds / 3600


class _Plan:
    def __init__(self, header: Fields, path: Path) -> None:
        self.builder = Builder("MS Project XML")
        # UIDs hold within one plan only. Its saved name outlasts a renamed copy, unless it is the default.
        saved = PureWindowsPath(header.get("Name", "Project1")).stem
        name = re.sub(r" \(\d+\)$", "", path.stem) if re.fullmatch(r"Project\d*", saved) else saved
        self.scope = f"msproject:{name}"
        self.saved = iso_seconds(header.get("LastSaved"))
        self.hours_per_day = float(header.get("MinutesPerDay", 480)) / 60
        self.project = self.builder.node(
            "Project",
            self.scope,
            name=header.get("Title", name),
            start=iso_seconds(header.get("StartDate")),
            due=iso_seconds(header.get("FinishDate")),
            hours_per_day=self.hours_per_day,
            updated=self.saved,
        )
        self.outline: list[tuple[int, Node]] = []
        self.tasks: dict[str, Fields] = {}
        self.people: dict[str, Node | None] = {}
        self.roles: dict[str, str] = {}

    def task(self, uid: str) -> Node:
        return "Task", f"{self.scope}#{uid}"

    def created(self, uid: str) -> float:
        return iso_seconds(self.tasks.get(uid, {}).get("CreateDate"))

    def duration(self, task: Fields) -> float:
        """In working hours. An elapsed day, which the file gives as 24 hours, counts as one working day."""
        hours = _hours(task.get("Duration"))
        return hours * self.hours_per_day / 24 if task.get("DurationFormat") in _ELAPSED else hours

    def add_task(self, task: Fields) -> None:
        uid, level = task["UID"], int(task.get("OutlineLevel", 1))
        if uid == "0" or _is_set(task, "ExternalTask"):
            return
        self.tasks[uid] = task
        percent = float(task.get("PercentComplete", 0))
        active = "Active" not in task or _is_set(task, "Active")
        state = "done" if percent >= 100 else "in progress" if percent else "open"
        node = self.builder.node(
            *self.task(uid),
            title=task.get("Name"),
            kind="summary"
            if _is_set(task, "Summary")
            else "milestone"
            if _is_set(task, "Milestone")
            else "task",
            status=state if active else "cancelled",
            state=state if active else "inactive",
            created=self.created(uid),
            updated=self.saved,
            start=iso_seconds(task.get("Start")),
            due=iso_seconds(task.get("Finish")),
            done=iso_seconds(task.get("ActualFinish", task.get("Finish"))) if percent >= 100 else None,
            # A summary only repeats the work of its children.
            estimate=None
            if _is_set(task, "Summary")
            else _hours(task.get("Work", "PT0H")) or self.duration(task),
            duration=None if _is_set(task, "Summary") else self.duration(task),
            percent_complete=percent,
        )
        while self.outline and self.outline[-1][0] >= level:
            self.outline.pop()
        parent = self.outline[-1][1] if self.outline else self.project
        self.builder.link(node, "PART_OF", parent, self.created(uid), node[1])
        self.outline.append((level, node))

    def add_link(self, link: Fields) -> None:
        uid, before = link["SuccessorUID"], link.get("PredecessorUID", "")
        if _is_set(link, "CrossProject") or uid not in self.tasks:
            self.builder.skipped["links with tasks of other plans"] += 1
            return
        amount, unit = float(link.get("LinkLag", 0)), link.get("LagFormat")
        lag = amount / 600  # from tenths of a minute
        if unit in _PERCENT_LAGS:
            lag = amount / 100 * self.duration(self.tasks.get(before, {}))
        elif unit in _ELAPSED:
            lag *= self.hours_per_day / 24
        task, kind = self.task(uid), _LINKS[link.get("Type", "1")]
        self.builder.link(
            task, "DEPENDS_ON", self.task(before), self.created(uid), task[1], link=kind, lag=lag
        )

    def add_resource(self, resource: Fields) -> None:
        uid, name = resource["UID"], resource.get("Name", "")
        id = f"{self.scope}/{uid}"
        self.people[uid] = None
        if uid == "0" or not (name or "EmailAddress" in resource):
            self.builder.exclude(id, PLACEHOLDER)
        elif (
            resource.get("Type", "1") != "1"
            or _is_set(resource, "IsCostResource")
            or _is_set(resource, "IsBudget")
        ):
            self.builder.exclude(id, "materials and costs")
        elif _is_set(resource, "IsGeneric"):
            self.builder.exclude(id, "roles that nobody fills yet")
            self.roles[uid] = name
        else:
            self.people[uid] = self.builder.person(id, name, resource.get("EmailAddress", ""))

    def add_assignment(self, assignment: Fields) -> None:
        uid, resource = assignment["TaskUID"], assignment.get("ResourceUID", "")
        task, time = self.task(uid), self.created(uid)
        if uid in self.tasks and (person := self.people.get(resource)):
            self.builder.link(
                person, "ASSIGNED_TO", task, time, task[1], hours=_hours(assignment.get("Work"))
            )
        elif uid in self.tasks and resource in self.roles:
            self.builder.requires(task, [self.roles[resource]], time)
        else:
            self.builder.skipped["assignments of materials, costs or nobody"] += 1
