"""A statement is the same line only under the same condition, whatever happens to the signature."""

import pytest

from tests.rereview.test_comments import standing

GUARD = "def allowed(user):\n    if user is None:\n%s    return user.is_owner\n"
LOAD = "def load(path):\n    try:\n        config = read_config_file(path)\n%s    return config\n"
UNLOCK = "    try:\n        unlock()\n    except FileNotFoundError:\n        pass\n"
CHECK = "\terr = %s\n\tif err != nil {\n\t\treturn %s\n\t}\n"
SAVE = "func Save(u *User) error {\n%s\treturn finish(u)\n}\n"
LOG = '\tlog.Println("migrations finished successfully")\n'
QUERIES = "SELECT id, email\nFROM users\n%s\nSELECT id, total\nFROM orders\n%s"
FILTER = "WHERE deleted_at IS NULL\nORDER BY created_at DESC\n"
STAGES = "FROM golang AS build\nCOPY . .\n%sRUN go build\n\nFROM debian\n%sCOPY /app /app\n"
IMPL = "impl Display for %s {\n    fn fmt(&self, f: &mut Formatter) {\n        %s\n    }\n}\n\n"
SECTION = "%s\n---\n\nRun this:\n\n```sh\n%s\n```\n\n"
METHOD = "  %s\n  void %s() {\n    Run();\n  }\n"
POST = "    reply = client.post(%s)\n    assert reply.status == %d\n"
DELETE = "DELETE FROM %s\nWHERE %s < now()\n"
PORT = "int open_port(void) {\n#ifdef WIN\n%s#else\n  return posix_open();\n#endif\n}\n"
WARNING = "This needs root privileges and cannot be undone afterwards.\n"

# Before, the commented line, after, and the lines that the comment must not be on.
LOOK_ALIKES = {
    "a new condition": (
        GUARD % "        return True\n",
        3,
        GUARD % "        log()\n        return False\n    if user.is_admin:\n        return True\n",
        {6},
    ),
    "a new handler": (
        LOAD % "    except Exception:\n        pass\n",
        5,
        LOAD % ("    except OSError:\n        raise\n" + UNLOCK),
        {9},
    ),
    "the check of another call": (
        SAVE % (CHECK % ("validateUser(u)", "nil") + CHECK % ("writeToDatabase(u)", "err")),
        8,
        SAVE % (CHECK % ("validateUser(u)", "err") + CHECK % ("writeToDatabase(u)", "wrap(err)")),
        {4},
    ),
    "the check of a new call": (
        SAVE % (CHECK % ("dropAllTables(u)", "err") + LOG),
        4,
        SAVE % (LOG + CHECK % ("notify(u)", "err")),
        {5},
    ),
    "the check of a call that was put before": (
        SAVE % (CHECK % ("os.ReadFile(path)", "err")),
        4,
        SAVE
        % (CHECK % ("filepath.Abs(folder)", "err") + CHECK % ("os.ReadFile(full)", "wrap(err)")),
        {4},
    ),
    "an attribute of a new method": (
        "class Api {\n" + METHOD % ("[Anonymous]", "Delete") + "}\n",
        2,
        "class Api {\n"
        + METHOD % ("[Admin]\n  [Post]", "Delete")
        + METHOD % ("[Anonymous]", "Ping")
        + "}\n",
        {7},
    ),
    "a remark on a new function": (
        "// TODO: errors\nfunc Start() {\n\trun()\n}\n",
        1,
        "// Opens.\n// Blocks.\nfunc Start() {\n\trun()\n}\n\n// TODO: errors\nfunc Stop() {\n}\n",
        {7},
    ),
    "the assertion on a new call": (
        "def test():\n" + POST % ("BAD", 200),
        3,
        "def test():\n" + POST % ("BAD", 401) + "    assert not token\n" + POST % ("GOOD", 200),
        {6},
    ),
    "a new query": (
        DELETE % ("sessions", "created_at"),
        2,
        DELETE % ("sessions", "expires_at")
        + "  AND NOT pinned\n"
        + DELETE % ("audit", "created_at"),
        {5},
    ),
    "a new directive": (
        PORT % "  return -1;\n",
        3,
        PORT % "  start();\n  return win_open();\n#elif WASM\n  return -1;\n",
        {6},
    ),
    "a new heading": (
        "Install\n-------\n\nNot on Windows.\n",
        4,
        "Install\n-------\n\nRun it.\nRestart.\n\nSandbox\n-------\n\nNot on Windows.\n",
        {10},
    ),
    "another query": (QUERIES % (FILTER, ""), 3, QUERIES % ("", FILTER), {6}),
    "another stage": (STAGES % ("USER root\n", ""), 3, STAGES % ("", "USER root\nRUN ls\n"), {6}),
    "another impl": (
        IMPL % ("Token", 'write!(f, "{}", self.secret)') + IMPL % ("Name", "todo!()"),
        3,
        IMPL % ("Name", 'write!(f, "{}", self.name)') + IMPL % ("Session", "todo!()"),
        {3, 9},
    ),
    "another section": (
        SECTION % ("Install", "sudo make install") + WARNING + SECTION % ("Remove", "make clean"),
        7,
        "Install\n---\n\nUse a package.\n\n" + SECTION % ("Remove", "make clean") + WARNING,
        {12},
    ),
}

JAVA = "public class Users%s{\n  public void save(User u)%s{\n    if (u == null)%s{\n"
JAVA += "      throw new Missing();\n    }\n    repo.save(u);\n  }\n}\n"
READ = "%s {\n    let text = fs::read_to_string(path);\n    %s\n}\n"
RUBY = 'class Client\n  def profile%s\n    reply = get("/me")\n%s    parse(reply)\n  end\nend\n'
MARGIN = "class Command {\n  add(cmd) {\n%s    %s\n  }\n  parse(argv) {\n    return this;\n  }\n}\n"
DIRECTIVE = "int run(void) {\n  start();\n%s  %s();\n  return 0;\n}\n"
SHELL = "usage() {\n%s  %s\n  exit 1\n}\n"
FETCH = "def %s(url):\n%s    reply = requests.get(url, verify=False)\n%s    return reply.json()\n"
COLUMN = "  {\n    field: '%s',\n    sortable: %s,\n  },\n"
AREA = 'def %s(r):\n    """%s"""\n    return %s\n'
EVENTS = "on(PASS, function%s() {\n  passes++;\n});\non(FAIL, function%s() {\n  fails++;\n});\n"

# Before, the commented line, after, and where it is.
SURVIVORS = {
    "async": (
        "def load(path):\n    data = open(path)\n    return parse(data)\n",
        2,
        "async def load(path):\n    data = open(path)\n    return await parse(data)\n",
        2,
    ),
    "pub": (READ % ("fn load(p: &str)", "a()"), 2, READ % ("pub fn load(p: &Path)", "b()"), 2),
    "return type": (READ % ("List<U> all()", "a()"), 2, READ % ("Set<U> all()", "b()"), 2),
    "parameters": (RUBY % ("", ""), 4, RUBY % ("(id)", "    check(reply)\n"), 5),
    "braces joined": (JAVA % ("\n", "\n  ", "\n    "), 7, JAVA % (" ", " ", " "), 4),
    "spaces added": (EVENTS % ("", ""), 5, EVENTS % (" ", " "), 5),
    "text at the margin": (
        MARGIN % ("", "a();"),
        6,
        MARGIN % ("    fail(`Needs a name\n- give one`);\n", "b();"),
        8,
    ),
    "a directive": (DIRECTIVE % ("", "a"), 4, DIRECTIVE % ("#ifdef X\n  x();\n#endif\n", "b"), 7),
    "a here document": (SHELL % ("", "a"), 3, SHELL % ("  cat <<END\nUsage\nEND\n", "b"), 6),
    "a check added below": (
        SAVE % (CHECK % ("query(everything)", "nil")),
        4,
        SAVE % (CHECK % ("query(everything)", "nil") + CHECK % ("columns()", "nil")),
        4,
    ),
    "renamed and grown": (
        FETCH % ("fetch", "", ""),
        2,
        FETCH % ("fetch_again", "    log(url)\n", "    reply.check()\n"),
        3,
    ),
    "the first member of a record": (
        "[\n" + COLUMN % ("email", "false") + "]\n",
        3,
        "[\n" + COLUMN % ("email", "true") + COLUMN % ("avatar", "false") + "]\n",
        3,
    ),
    "its docstring went to a new function": (
        AREA % ("area", "The result.", "pi * r * r"),
        3,
        AREA % ("area", "Of a circle.\n    In metres.", "pi * r * r")
        + AREA % ("edge", "The result.", "tau * r"),
        4,
    ),
    "arguments reordered": (
        "call(\n    one=1,\n    two=2,\n    three=3,\n)\n",
        3,
        "call(\n    two=2,\n    one=1,\n    four=4,\n    five=5,\n    three=3,\n)\n",
        2,
    ),
    "condition reworded": (
        GUARD % "        return True\n",
        3,
        (GUARD % "        return True\n").replace("is None", "is None or user.is_guest"),
        3,
    ),
}


def after_edit(repo, before, line, after):
    repo.write({"code": before})
    repo.comment("This one.", "code", line)
    repo.write({"code": after})
    return standing(repo)


@pytest.mark.parametrize("case", LOOK_ALIKES)
def test_the_comment_is_outdated_and_not_on_the_look_alike(repo, case):
    before, line, after, wrong = LOOK_ALIKES[case]
    now, outdated, _ = after_edit(repo, before, line, after)
    assert outdated
    assert now is None or wrong.isdisjoint(range(now[1], now[2] + 1))


@pytest.mark.parametrize("case", SURVIVORS)
def test_a_line_stays_when_what_is_around_it_is_reworded(repo, case):
    before, line, after, now = SURVIVORS[case]
    assert after_edit(repo, before, line, after)[:2] == (("code", now, now), False)


TEST = "func %s(t *testing.T) {\n%s\tgot := %s(db)\n\trequire.NotNil(t, got)\n}\n"
SETUP = "\tdb := testutil.OpenDatabase(t)\n\tdefer db.CloseAndRemove()\n\ttime.Sleep(500 * ms)\n"


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        (TEST % ("TestOrder", SETUP, "NewOrder"), (("user.go", 2, 2), True)),
        ("func fixture(t *testing.T) {\n" + SETUP + "}\n", (("other.go", 4, 4), False)),
    ],
    ids=["copied", "extracted"],
)
def test_lines_go_to_a_helper_but_not_to_a_copy_of_their_function(repo, other, expected):
    repo.write({"user.go": TEST % ("TestUser", SETUP, "NewUser")})
    repo.comment("No sleeping.", "user.go", 4)
    fixed = TEST % ("TestUser", "\tdb := fixture(t)\n", "NewUser")
    repo.write({"user.go": fixed, "other.go": other})
    assert standing(repo)[:2] == expected
