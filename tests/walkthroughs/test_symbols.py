"""`path#symbol` in the common languages. Each sample lists its symbols with their lines."""

import pytest

from gitreview.review import symbols

PYTHON = '''\
LIMIT: int = 3
TABLE = {
    "def save": 1,
}

# Why it is cached.
@cache(
    size=2,
)
async def save(
    item,
) -> None:
    text = """
def load():
"""

    # trailing
    return load(item)

class Store(Base):
    def save(self):
        pass

    @overload
    def get(self, a: int): ...
    @overload
    def get(self, a: str): ...

def load():
    end = 1
end = 2
'''
TYPESCRIPT = """\
import { invite } from "./x"
/** Sends one. */
export async function invite<T>(email: string): Promise<T> {
  if (check(email)) {
    throw new Error("}")
  }
}
export const check = async (email: string) => {
  return `${email}}`
}
export interface Options {
  retry: number
}
export type Result =
  | "sent"
  | "held"
export default class Mailer {
  @Log()
  private async send({ to }: Options): Promise<void> {
    send(to)
  }
}
const LIMIT = 3;
function pipe<
  A,
>(a: A) {
  return { LIMIT() {} }
}
"""
GO = """\
package store

type Store struct {
	cache Cache
}

// Save writes it.
func (s *Store) Save(ctx context.Context) error {
	if err := New(); err != nil {
		return err
	}
}

func (c Cache) Save() {}

func New[T any]() *Store {
	return nil
}

const (
	Limit = 3
)
"""
RUST = """\
#[derive(Debug)]
pub struct Store<'a> {
    name: &'a str,
}

impl<'a> Store<'a> {
    /// Saves.
    pub(crate) async fn save<T>(&self) -> char
    where
        T: Send,
    {
        '}'
    }
}

impl Drop for Cache {
    fn save(&mut self) {}
}
pub const LIMIT: usize = 3;
"""
JAVA = """\
public final class Store {
    private static final int LIMIT = 3;

    @Override
    public <T> List<T> save(@Named("x") T item,
            int count)
            throws IOException {
        save(item);
        Object other = load();
    }

    Object load() {
        return null;
    }
}
"""
C = """\
#define LIMIT 3
static int save(struct store *s);

struct store {
    int size;
};

static int
save(struct store *s)
{
    struct store copy;
#ifdef X
    goto out;
#endif
out:
    return 0;
}

struct store *open_store(void) {
    return 0;
}
"""
CPP = """\
class Store : public Base {
public:
    void save();
};

template <typename T>
void Store::save() const {
    run();
}
"""
CSHARP = """\
namespace App
{
    public class Store
    {
        [Obsolete]
        public async Task<int> Save(int a)
        {
            return Size();
        }

        int Size() => 3;
    }
}
"""
RUBY = """\
module Shop
  class Store < Base
    def self.open
      new
    end

    def valid?
      true
    rescue Error
      false
    end
  end
end
"""
SAMPLES = {
    "a.py": (
        PYTHON,
        "LIMIT 1-1, TABLE 2-4, save 6-18, Store 20-27, Store.save 21-22, get 24-27, load() 29-30",
    ),
    "a.ts": (
        TYPESCRIPT,
        "invite 2-7, check 8-10, Options 11-13, Result 14-16, Mailer.send 18-21, send 18-21, "
        "LIMIT 23-23, pipe 24-28",
    ),
    "a.go": (GO, "Store 3-5, Store.Save 7-12, Cache.Save 14-14, New 16-18, Limit 21-21"),
    "a.rs": (RUST, "Store 1-4, Store::save 7-13, Cache::save 17-17, LIMIT 19-19"),
    "A.java": (JAVA, "Store 1-15, LIMIT 2-2, Store#save 4-10, load 12-14"),
    "a.c": (C, "LIMIT 1-1, store 4-6, save 9-17, open_store 19-21"),
    "a.cpp": (CPP, "Store 1-4, Store::save 6-9"),
    "A.cs": (CSHARP, "App.Store 3-12, Save 5-9, Size 11-11"),
    "a.rb": (RUBY, "Shop::Store 2-12, Store.open 3-5, Store#valid? 7-11"),
    "a.kt": ("data class A(val b: Int)\nsuspend fun <T> A.go(): T =\n    run()\n", "A 1-1, go 2-3"),
    "a.swift": ("extension A {\n    public func go() {\n    }\n}\n", "A.go 2-3"),
    "a.php": ("<?php\nclass A {\n  public function go($b) {\n  }\n}\n", "A::go 3-4"),
    "a.sh": ('set -e\n\ndeploy() {\n  echo "}"\n}\ndeploy\n', "deploy 3-5"),
    "a.lua": (
        "local function go(a)\n  return a\nend\nfunction M.stop()\nend\n",
        "go 1-3, M.stop 4-5",
    ),
    "a.ex": ("defmodule A do\n  def go(1), do: 1\n  def go(n) do\n    n\n  end\nend\n", "go 2-5"),
    "a.sql": ("CREATE TABLE IF NOT EXISTS users (\n  id int\n);\nDROP TABLE x;\n", "users 1-3"),
    "a.md": ("# Top\n## Set up\n```\n# no\n```\n### More\ntext\n\n## Use\n", "set-up 2-7, Use 9-9"),
    "a.yml": (
        "jobs:\n  test:\n    steps:\n    - run: x\n  lint:\n    steps: []\n",
        "test.steps 3-4",
    ),
    "a.json": ('{\n  "scripts": {\n    "test": "}"\n  },\n  "b": 1\n}\n', "scripts 2-4"),
    "a.toml": ("[tool.ruff]\nselect = [\n  1,\n]\n\n[other]\n", "tool.ruff 1-4, select 2-4"),
}


@pytest.mark.parametrize("path", SAMPLES)
@pytest.mark.parametrize(
    "as_saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")], ids=["plain", "windows"]
)
def test_each_definition_is_found_whole(path, as_saved):
    source, listed = SAMPLES[path]
    expected = dict(entry.split() for entry in listed.split(", "))
    found = {
        name: " ".join(f"{a}-{b}" for a, b in symbols.find(path, as_saved(source), name))
        for name in expected
    }
    assert found == expected


def test_a_use_is_no_definition():
    for name in ("Base", "item", "cache", "Store.load", "sav", "", ".", "(", "NAME"):
        assert symbols.find("a.py", PYTHON, name) == []
    assert symbols.find("a.ts", TYPESCRIPT, "Error") == []


def test_namesakes_are_all_given():
    assert symbols.find("a.rs", RUST, "save") == [(7, 13), (17, 17)]
