"""A program with no offload behaves as under gfortran."""

import gzip

from support import GFORTRAN, WARPFORT, CompilerTest

HELLO = "print *, 'hello'\nend\n"


class LikeGfortran(CompilerTest):
    def assert_same(self, arguments, status):
        ours, theirs = self.warpfort(arguments, status), self.execute(f"{GFORTRAN} {arguments}", status)
        self.assertEqual((ours.stdout, ours.stderr), (theirs.stdout, theirs.stderr))
        return ours

    def test_program_has_no_runtime_and_no_device_code(self):
        self.write("a.f90", "real :: a(3)\n!$acc kernels\ndo concurrent (i = 1:3)\na(i) = i\nend do\nprint *, a\nend\n")
        self.assert_same("-O2 a.f90", 0)
        theirs = self.execute("./a.out")
        self.warpfort("-O2 a.f90")
        ours = self.execute("./a.out", NV_ACC_NOTIFY="1", OMP_TARGET_OFFLOAD="MANDATORY")
        self.assertEqual((ours.stdout, ours.stderr), (theirs.stdout, ""))
        self.assertNotIn("wf_", self.execute("nm a.out").stdout)

    def test_object_and_module_are_the_same(self):
        self.write("m.F90", "module m\ninteger :: n = VALUE\nend module\n")
        made = []
        for compiler in (WARPFORT, GFORTRAN):
            self.execute([compiler, "-c", "-O2", "-DVALUE=4", "m.F90"])
            made.append([(self.folder / "m.o").read_bytes(), gzip.decompress((self.folder / "m.mod").read_bytes())])
        self.assertEqual(*made)

    def test_errors_and_warnings(self):
        self.write("bad.f90", "implicit none\nx = 1\nend\n")
        self.write("idle.f90", "integer :: i\nend\n")
        self.write("syntax.f90", "x = = 1\nend\n")
        self.assertIn("IMPLICIT", self.assert_same("-c bad.f90", 1).stderr)
        self.assertIn("Unused", self.assert_same("-c -Wall idle.f90", 0).stderr)
        self.assert_same("-c -Wall -Werror idle.f90", 1)
        self.assert_same("-fsyntax-only syntax.f90", 1)

    def test_preprocessing_and_dependencies(self):
        self.write("include/n.h", "#define N 3\n")
        self.write("a.F90", '#include "n.h"\nprint *, N, M, __GFORTRAN__\nend\n')
        for flags in ("-E", "-E -P", "-M", "-MM -MP -MT target"):
            self.assert_same(f"{flags} -I include -DM=2 a.F90", 0)

    def test_macros_are_those_of_gfortran_and_one_more(self):
        self.write("a.F90", "")
        ours = set(self.warpfort("-E -dM a.F90").stdout.splitlines())
        theirs = set(self.execute(f"{GFORTRAN} -E -dM a.F90").stdout.splitlines())
        self.assertEqual(ours ^ theirs, {"#define __WARPFORT__ 1"})

    def test_questions(self):
        self.assert_same("-dumpversion", 0)
        self.assert_same("-print-file-name=finclude", 0)
        self.assertIn("no input files", self.assert_same("", 1).stderr)

    def test_undefined_symbol_is_the_linkers_error(self):
        self.write("a.f90", "call nowhere\nend\n")
        self.assertIn("undefined reference to `nowhere_'", self.warpfort("a.f90", 1).stderr)

    def test_c_sources(self):
        self.write("c.c", "int seven(void) { return 7; }\n")
        self.write("a.f90", "interface\ninteger function seven() bind(c)\nend\nend interface\nprint *, seven()\nend\n")
        for flags in ("", "-acc"):
            self.warpfort(f"{flags} a.f90 c.c")
            self.assertEqual(self.output_of("./a.out"), ["7"])

    def test_host_openmp(self):
        self.write("a.f90", "use omp_lib\n!$omp parallel num_threads(2)\nprint *, omp_get_num_threads()\n"
                            "!$omp end parallel\nend\n")
        for flag in ("-mp", "-fopenmp", "-mp=gpu"):
            self.warpfort(f"{flag} a.f90")
            self.assertEqual(self.output_of("./a.out"), ["2", "2"])

    def test_dialect_of_nvfortran_is_mended(self):
        self.write("a.F90", "implicit none\nimplicit none\n  #ifdef __WARPFORT__\n" + HELLO + "  #endif\n")
        self.assertEqual(self.warpfort("a.F90").stderr, "")
        self.assertEqual(self.output_of("./a.out"), ["hello"])
        self.warpfort("-std=f2008 a.F90", 1)

    def test_coverage_files_lie_beside_the_output(self):
        self.write("a.f90", HELLO)
        self.warpfort("--coverage a.f90 -o first")
        self.warpfort("--coverage -acc -c a.f90 -o second.o")
        self.assertLessEqual({"first-a.gcno", "second.gcno"}, set(self.files()))
