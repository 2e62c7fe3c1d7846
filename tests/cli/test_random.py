"""A short run of tests/random. docs/testing.md says how to make a long one."""

import sys

from support import ROOT, WARPFORT, CompilerTest


class RandomRegions(CompilerTest):
    def compare(self, first_seed):
        words = self.output_of([sys.executable, str(ROOT / "tests/random/compare.py"), WARPFORT, str(first_seed), "5"])
        self.assertEqual(words, ["5", "passed,", "0", "failed"])

    def test_seeds_from_0(self):
        self.compare(0)

    def test_seeds_from_5(self):
        self.compare(5)
