// The Makefile on other people's machines, and the script that runs the tests.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { projectRoot } from "../support/daemon.mjs";
import { scratchFolder } from "./support/process.mjs";

/** Runs a shell command in a fresh tree that has the project's Makefile and these files. */
function inTree(command, files = {}) {
  const cwd = scratchFolder();
  for (const name of ["Makefile", ".make", "tests", "web-viewer"])
    symlinkSync(join(projectRoot, name), join(cwd, name));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text, { mode: 0o755 });
  const { status, stdout, stderr } = spawnSync("sh", ["-c", command], { cwd, env: { PATH: process.env.PATH } });
  return `${stdout}${stderr}exit ${status}`;
}

const MAKE = "make SETUP=true build/release/a.o";
const CI_FLAGS = readFileSync(join(projectRoot, ".ci/run"), "utf8").match(/CFLAGS=".*"/)[0];
const clean = { "a.c": "int a;\n" };

describe("the build", () => {
  it("goes on after a warning, except in CI", () => {
    const warned = { "a.c": "static int unused;\n" };
    assert.match(inTree(MAKE, warned), /warning: .*unused.*exit 0$/s);
    assert.match(inTree(`${MAKE} ${CI_FLAGS}`, warned), /error: .*unused.*exit 2$/s);
  });

  it("suits a compiler that defines _FORTIFY_SOURCE itself", () =>
    assert.match(inTree(`${MAKE} ${CI_FLAGS} CC="gcc -D_FORTIFY_SOURCE=3"`, clean), /exit 0$/));

  it("sets up first for a file asked for by name, and then looks for the libraries", () => {
    const setUp = {
      ...clean,
      "set-up": "#!/bin/sh\nprintf 'Name: j\\nDescription: j\\nVersion: 9.%s\\n' $1 > libjwt.pc",
    };
    assert.match(inTree(`PKG_CONFIG_PATH=. ${MAKE} SETUP=./set-up`, setUp), /finds libjwt 9\.build.*exit 2$/s);
  });

  it("takes libjwt from 1.10 to the last 1.x, and names any other", () => {
    const withVersion = (version) =>
      inTree(`PKG_CONFIG_PATH=. ${MAKE}`, { ...clean, "libjwt.pc": `Name: j\nDescription: j\nVersion: ${version}\n` });
    for (const version of ["1.10.2", "1.17.2"]) assert.match(withVersion(version), /exit 0$/);
    for (const version of ["1.9.0", "2.0.0", "3.2.2"])
      assert.match(withVersion(version), new RegExp(`needs libjwt 1.10 .* finds libjwt ${version}.*exit 2$`, "s"));
  });
});

describe("the build's cache", () => {
  it("runs a command again after a failure or any change of input, and else restores its output", () => {
    const files = { step: "#!/bin/sh\nprintf . >> runs; mkdir out; cat in/* > out/all; ! grep -q bad in/*" };
    const script = `export BUILD_CACHE=cache; mkdir in; echo a > in/a
      step() { rm -rf out; bash .make/cached.sh in -o out -- ./step; echo $? $(cat runs) $(cat out/all); }
      step; step; echo b > in/b; step; echo bad > in/a; step; step; BUILD_CACHE=; echo a > in/a; step`;
    const expected = "0 . a\n0 . a\n0 .. a b\n1 ... bad b\n1 .... bad b\n0 ..... a b\nexit 0";
    assert.equal(inTree(script, files), expected);
  });

  const skip =
    spawnSync("sh", ["-c", "ccache -V && clang-tidy --version"]).status !== 0 && "needs ccache and clang-tidy";
  it("keeps clang-tidy's verdict only until a comment, a system header or the settings change", { skip }, () => {
    const files = {
      "a.c": '#include "a.h"\n#include <b.h>\n',
      "a.h": "#define TWICE(x) x * 2 // NOLINT\n",
      ".clang-tidy": "{Checks: '-*,bugprone-*', WarningsAsErrors: '*', HeaderFilterRegex: a.h}",
    };
    // ccache does not trust files as new as its own start.
    const script = `export CCACHE_DIR=$PWD/cache CCACHE_SLOPPINESS=include_file_ctime C_INCLUDE_PATH=$PWD/system
      mkdir system; touch system/b.h
      tidy() {
        touch -t 200001010000 a.* system/b.h; rm -rf build/tidy
        make SETUP=true BUILD_CACHE=cache CC=true build/tidy/a.ok > /dev/null 2>&1; printf "$? "
      }
      tidy; tidy; ccache --print-stats | grep ^direct_cache_hit
      echo '#error' > system/b.h; tidy; : > system/b.h; tidy
      sed -i s/NOLINT/nolint/ a.h; tidy; sed -i s/nolint/NOLINT/ a.h
      sed -i 's/bugprone-./&,llvmlibc-*/' .clang-tidy; tidy`;
    assert.equal(inTree(script, files), "0 0 direct_cache_hit\t1\n2 0 2 2 exit 0");
  });
});

describe("the tests' runner", () => {
  const RUN = "bash .make/run-tests.sh 2";
  const passing = "#!/bin/sh\necho '[  PASSED  ] 1 test(s).'\n";

  it("fails if one program fails, hangs or tests nothing, or if there is none", () => {
    const files = { good: passing, bad: `${passing}echo why; exit 3`, hung: "#!/bin/sh\nsleep 60", idle: "#!/bin/sh" };
    assert.match(inTree(`${RUN} ./good ./also`, { ...files, also: passing }), /exit 0$/);
    assert.match(inTree(`${RUN} ./bad ./good`, files), /why\n +FAIL .\/bad ended with 3.*exit [1-9]\d*$/s);
    assert.match(inTree(`TEST_SECONDS=0.1 ${RUN} ./hung`, files), /did not end within 0.1 s\nexit 1$/);
    assert.match(inTree(`${RUN} ./idle`, files), /ran no test\nexit 1$/);
    assert.match(inTree(RUN), /no tests to run.\nexit 1$/);
    const failing = { "a.mjs": 'import { it } from "node:test"; it("a", () => {}); it("b", () => Promise.reject(1));' };
    assert.match(inTree(`${RUN} a.mjs`, failing), /FAIL a.mjs ended with 1\nexit 1$/);
  });

  it("prints every skip", () => {
    const files = {
      cmocka: `${passing}echo '[  SKIPPED ] some_claim'`,
      "a.mjs": 'import { it } from "node:test"; it("a claim", { skip: "a reason" }, () => {});',
    };
    assert.match(inTree(`${RUN} ./cmocka`, files), /SKIPPED some_claim\nexit 0$/);
    assert.match(inTree(`${RUN} a.mjs`, files), /SKIPPED a claim .*# a reason\nexit 0$/);
  });

  it("fails a phase whose command fails", () =>
    assert.match(inTree("mkdir build; bash .make/phase.sh some false"), /^some +\d+ s, .*FAILED\nexit 1$/));
});
