"""Random edits to a small organisation's files, for the tests that a load of what changed misses nothing."""

import random

FILES = {
    "people.csv": "id,name,email,manager,team\n"
    "p1,Ada Quill,ada@example.com,,red\np2,Bo Lind,bo@example.com,p1,red\np3,Cy Moss,,Ada Quill,blue\n"
    "007,Di Park,,p1,blue\np5,Vacant,,p1,\np6,Éva Roth,,p2,red\n",
    "tasks.csv": "id,title,project,assignee,created\n"
    "t1,Plan,apollo,p1,2024-01-02\nt2,Do,apollo,Zed,2024-01-03\nt3,Test,borealis,7,2024-02-01\n",
    "mail.csv": "source,target,time,weight\n"
    "p1,p2,1700000001,1\np2,p3,1700000002,2\nbo@example.com,p1,1700000003,1\nCy Moss,x9,1700000004,1\n"
    "noreply@example.com,p1,1700000005,1\np3,p1,1700000006,1\np5,p2,1700000002,1\n",
    "chat.csv": "source,target,type,time,channel\np1,p2,interacted,1700000001,a\np3,007,asked,2024-01-05,b\n",
}
KNOWN = ["p1", "p1", "p2", "p2", "p3", "007", "x9", "bo@example.com", "Cy Moss", "noreply@example.com", "p5"]
TRICKY = [
    *(
        "Zed",
        "zed",
        "7",
        "07",
        "X9",
        "ada.quill",
        "roth_eva",
        "Lind, Bo",
        "ada@example.com",
        "new@example.com",
    ),
    *("Ann <bo@example.com>", "unassigned", "ci[bot]", "N1", "P2", "t1", "Total", "source", "q"),
]


class Editor:
    def __init__(self, folder, seed):
        self.folder, self.chance, self.made = folder, random.Random(seed), 0
        folder.mkdir(exist_ok=True)
        for name, text in FILES.items():
            (folder / name).write_text(text, encoding="utf-8")

    def edit(self):
        edits = [self.append] * 6 + [self.add_file] * 2 + [self.delete_row, self.swap_cells, self.copy_file]
        self.chance.choice(edits)()

    def append(self):
        file = self._any_file()
        header = file.read_text(encoding="utf-8").partition("\n")[0].split(",")
        with file.open("a", encoding="utf-8") as opened:
            opened.write(self._rows(header))

    def add_file(self):
        further = self.chance.sample(["time", "time", "weight", "type", "channel"], self.chance.randrange(4))
        header = ["source", "target", *dict.fromkeys(further)]
        self._new_file().write_text(",".join(header) + "\n" + self._rows(header), encoding="utf-8")

    def copy_file(self):
        text = self._any_file(lists_only=True).read_bytes()
        self._new_file().write_bytes(text)

    def delete_row(self):
        lines = (file := self._any_file()).read_text(encoding="utf-8").splitlines(True)
        if len(lines) > 2:
            del lines[self.chance.randrange(1, len(lines))]
            file.write_text("".join(lines), encoding="utf-8")

    def swap_cells(self):
        lines = (file := self._any_file(lists_only=True)).read_text(encoding="utf-8").splitlines()
        if len(lines) > 2 and lines[0].count(",") > 1:
            one, other = self.chance.sample(range(1, len(lines)), 2)
            (start, _, end), (other_start, _, other_end) = (
                lines[one].rpartition(","),
                lines[other].rpartition(","),
            )
            lines[one], lines[other] = f"{start},{other_end}", f"{other_start},{end}"
            file.write_text("\n".join(lines) + "\n", encoding="utf-8")

    def _any_file(self, lists_only=False):
        files = sorted(self.folder.glob("*.csv"))
        lists = [each for each in files if each.name not in ("people.csv", "tasks.csv")]
        return self.chance.choice(lists if lists_only or self.chance.random() < 0.7 else files)

    def _new_file(self):
        self.made += 1
        return self.folder / f"{self.chance.choice('az')}{self.made}.csv"

    def _rows(self, header):
        return "".join(
            ",".join(f'"{cell}"' if "," in cell else cell for cell in map(self._cell, header)) + "\n"
            for _ in range(self.chance.randint(1, 3))
        )

    def _cell(self, column):
        pick, luck = self.chance.choice, self.chance.random()
        if column in ("source", "target", "manager", "assignee"):
            return pick(KNOWN if luck < 0.82 else ["n1", "n2", "new-3", "n4"] if luck < 0.93 else TRICKY)
        if column == "id":
            self.made += 1
            return f"i{self.made}"
        choices = {
            "time": ["1700000001", "1700000002", "1700000009", "2024-01-05", ""],
            "weight": ["1", "1", "2", "0", "-1", "0.5"],
            "type": ["interacted"] * 4 + ["asked"] * 3 + ["reports to"],
            "channel": ["a", "b", "5"],
            "name": ["Ada Quill", "N1", "Flo Hart"],
            "team": ["red", "green"],
            "title": ["Fix"],
            "project": ["apollo"],
        }
        return pick(choices.get(column, [""]))
