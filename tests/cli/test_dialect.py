"""Flags that change what a source means, and the compiler's two identities."""

from pathlib import Path

from support import WARPFORT, CompilerTest


class Meanings(CompilerTest):
    def printed(self, flags, **env):
        self.warpfort(flags)
        return self.output_of("./a.out", **env)

    def test_denormals_are_flushed_by_a_compile_or_a_link(self):
        self.write("a.f90", """
            real :: least, below, r(2, 64)
            least = tiny(1.0) * (1 + command_argument_count())
            below = transfer(1 + command_argument_count(), 1.0)
            !$acc parallel loop
            do i = 1, 64
              r(:, i) = [least / 4, below * 1e30]
            end do
            print *, all(transfer(r(1, :), [0]) == 0), all(r(2, :) == 0)
            end
        """)
        for at_compile, at_link, flushed in [("", "", "F F"), ("-Mdaz", "", "F T"), ("", "-Mflushz", "T F"),
                                             ("-Mdaz -Mnodaz", "", "F F"),
                                             ("-acc=multicore -Mdaz -Mflushz", "", "T T")]:
            self.warpfort(f"-c {at_compile} a.f90")
            self.assertEqual(self.printed(f"{at_link} a.o"), flushed.split(), at_compile + at_link)
        self.report("-acc -Mdaz -gpu=cc90,keep a.f90")
        self.assertIn(".ftz.", (self.folder / "a.out.1.sm_90.ptx").read_text())

    def test_sync_zeroinit_and_implicit_sections(self):
        self.write("a.f90", """
            integer :: a(4, 5), b(20)
            a = 1
            !$acc enter data copyin(a(4, 5)) create(b)
            !$acc parallel loop async(1) present(a, b)
            do i = 1, 5
              a(:, i) = a(:, i) + b(i) + 1
            end do
            !$acc exit data copyout(a(4, 5)) async(2)
            print *, sum(a)
            end
        """)
        for target in ("emulate", "check"):
            self.assertEqual(self.printed(f"-acc=sync -gpu={target},zeroinit,implicitsections a.f90"), ["40"])

    def test_formats_with_no_width_and_an_end_with_no_simd(self):
        self.write("a.f90", """
            integer :: a(3)
            !$omp target teams distribute parallel do simd
            do i = 1, 3
              a(i) = i * i
            end do
            !$omp end target teams distribute parallel do
            print '(3i)', a
            end
        """)
        self.assertEqual(self.printed("-mp=gpu -gpu=emulate a.f90"), ["1", "4", "9"])
        self.write("b.f90", "print 1, 7\n1 format (i )\nend\n")
        self.write("c.f90", "print '(e0.3, \"i, f)\")', 0.5\nend\n")
        self.assertEqual(self.printed("b.f90"), ["7"])
        self.assertRegex(" ".join(self.printed("-acc c.f90")), r"^0\.500(E\+00)?i, f\)$")

    def test_a_program_sees_its_flags_and_the_compilers_name(self):
        lines = ["use iso_fortran_env", "character(*), parameter :: flags = compiler_options()",
                 "print '(a)', flags, compiler_version()", "end"]
        flags = ["-stdpar=gpu", "-I", ".", "-DWORDS=it's ! & \"é\" " + "long " * 40 + "text"]
        for name, compiler, version in (("a.f90", WARPFORT, "GCC"), ("a.f", f"{WARPFORT}-nvfortran", "nvfortran")):
            (self.folder / name).write_text("".join(f"      {line}\n" for line in lines))
            self.execute([compiler, *flags, name, "-o", "p"])
            said = self.execute("./p").stdout.splitlines()
            self.assertEqual((said[0], said[1].split()[0]), (" ".join(flags), version))

    def test_a_directive_that_ends_in_a_bare_sentinel_and_one_for_comparing(self):
        self.write("a.f90", """
            integer :: a(3)
            !$acc parallel loop &
            !$acc
            do i = 1, 3
              a(i) = i * i
            end do
            !$acc compare(a)
            print *, a
            end
        """)
        self.assertEqual(self.printed("-acc -gpu=emulate a.f90"), ["1", "4", "9"])

    def test_a_condition_before_the_name_of_a_directive(self):
        self.write("a.f90", """
            integer :: a(2) = 1
            !$acc enter data copyin(a)
            a = 2
            !$acc if (size(a) > (1)) update host(a(1:1))
            !$acc if( size(a) > 2 ) update host(a(2:2))
            print *, a
            end
        """)
        self.assertEqual(self.printed("-acc -gpu=emulate a.f90"), ["1", "2"])

    def test_warnings_as_errors(self):
        self.write("clean.F90", "#define N 1\nprint *, N\nend\n")
        self.warpfort("-acc -ffree-form -Wall -Werror -c clean.F90")
        self.write("idle.F90", "integer :: idle\nend\n")
        self.warpfort("-acc -Wall -Werror -c idle.F90", status=1)
        self.assertIn("Unused", self.execute(f"{WARPFORT}-nvfortran -acc -Wall -Werror -c idle.F90").stderr)

    def test_a_binding_with_no_colons(self):
        self.write("a.f90", """
            module m
              type t
              contains
                procedure, nopass one
                procedure,nopass , public two => one
              end type
            contains
              integer function one()
                one = 1
              end function
            end module
            use m
            type(t) :: x
            print *, x%one() + x%two()
            end
        """)
        self.assertEqual(self.printed("-acc -gpu=emulate a.f90"), ["2"])

    def test_fortran_95s_assignment_keeps_only_the_shapes_of_arrays(self):
        self.write("a.f90", """
            type holder
              integer, allocatable :: grid(:, :)
            end type
            type(holder) :: h
            integer, allocatable :: a(:)
            character(:), allocatable :: s
            class(*), allocatable :: anything
            allocate (a(2))
            if (size(a) > 0) a = [1, 2, 3]
            h%grid = spread(a, 1, 2)
            s = 'abc'
            anything = 1
            print *, size(a), size(h%grid), s, allocated(anything)
            end
        """)
        self.assertEqual(self.printed("-acc -gpu=emulate -Mallocatable=95 a.f90"), ["2", "4", "abc", "T"])
        self.assertEqual(self.printed("-acc -gpu=emulate -Mallocatable=03 a.f90"), ["3", "6", "abc", "T"])

    def test_no_blank_after_the_sentinel(self):
        self.write("a.f90", """
            use openacc
            logical :: on
            !$accuracy matters
            !$accserial &
            !$acccopyout(on)
            on = .not. acc_on_device(acc_device_host)
            !$accend  serial
            print *, on
            end
        """)
        self.assertEqual(self.printed("-acc -gpu=emulate a.f90"), ["T"])

    def test_bit_patterns_in_a_constructor(self):
        self.write("a.f90", "integer :: colours(3) = [z'00ff00', b'101', z'ffffffff']\nprint *, colours\nend\n")
        for flags in ("", "-acc"):
            self.assertEqual(self.printed(f"{flags} a.f90"), ["65280", "5", "-1"])

    def test_a_list_that_does_not_advance(self):
        self.write("a.f90", """
            write(*, *, advance='no') 'on', 1
            write(*, *) 'host'
            !$acc serial
            write(*, *, advance='no') 'on', 2
            write(*, *) 'device'
            !$acc end serial
            end
        """)
        for flags in ("", "-acc -gpu=emulate"):
            self.warpfort(f"{flags} a.f90")
            self.assertEqual(self.execute("./a.out").stdout, " on 1 host\n on 2 device\n")

    def test_a_kernel_does_not_advance_wherever_its_format_ends(self):
        self.write("a.f90", """
            !$acc serial
            write(*, '(3i2)', advance='no') 1, 2
            write(*, '(i2)', advance='no') 3, 4
            write(*, '(a,/,a)', advance='no') 'x', 'y'
            write(*, '(a)', advance='yes') 'z'
            !$acc end serial
            end
        """)
        self.warpfort("-acc -gpu=emulate a.f90")
        self.assertEqual(self.execute("./a.out").stdout, " 1 2 3\n 4x\nyz\n")

    def test_a_reduction_with_no_operator(self):
        source = """
            integer :: a(2) = 0, m = 0
            !$acc parallel loop reduction(a) reduction(m)
            do i = 1, 100
              a(mod(i, 2) + 1) = a(mod(i, 2) + 1) - i
              m = {}
            end do
            print *, a, m
            end
        """
        self.write("a.f90", source.format("max(m, i)"))
        self.write("b.f90", source.format("i"))
        self.assertEqual(self.printed("-acc -gpu=emulate a.f90"), ["-2550", "-2500", "100"])
        self.assertRegex(self.warpfort("-acc -c b.f90", status=1).stderr, "b.f90:2.*needs its operator")

    def test_the_address_of_what_is_no_target(self):
        self.write("a.f90", """
            use iso_c_binding
            integer :: a(3), b
            integer, pointer :: p
            a = 1
            call c_f_pointer(c_loc(a(2)), p)
            p = 5
            print *, a, c_associated(c_loc(a), c_loc(b))
            end
        """)
        for flags in ("-O2", "-O2 -acc"):
            self.assertEqual(self.printed(f"{flags} a.f90"), ["1", "5", "1", "F"])

    def test_binary_files_records_and_dollars(self):
        self.write("a.f90", """
            structure /pair/
              integer first, second
            end structure
            record /pair/ p$q
            p$q.first = 1
            p$q.second = 2
            open(10, file='one', form='BINARY')
            open(11, file='two', access='sequential', form='binary')
            write(10) p$q.first
            write(11) p$q.first, p$q.second
            close(10); close(11)
            inquire(file='one', size=i)
            inquire(file='two', size=j)
            print *, i, j
            end
        """)
        for flags in ("", "-acc"):
            self.assertEqual(self.printed(f"{flags} a.f90"), ["4", "8"])

    def test_a_large_literal_keeps_the_default_kind_if_ranges_are_not_checked(self):
        self.write("a.f90", "!$acc serial\nprint *, kind(4294967295)\n!$acc end serial\n"
                            "print *, kind(4294967295)\nend\n")
        self.assertEqual(self.printed("-acc -gpu=emulate a.f90"), ["8", "8"])
        self.assertEqual(self.printed("-acc -gpu=emulate -fno-range-check a.f90"), ["4", "4"])

    def test_saved_locals(self):
        source = """
            subroutine count_calls(n)
              integer :: calls
              if (n == 0) calls = 0
              calls = calls + 1
              n = calls
            end
            subroutine square(i, result)
              integer :: result, work(2)
              if (i > 0) then
                k = i
              else
                k = -i
              end if
              work = k
              result = product(work)
            end
            integer :: a(100)
            n = 0
            call count_calls(n)
            call count_calls(n)
            !$acc parallel loop
            do i = 1, 100
              call square(i, a(i))
            end do
            print *, n, sum(a)
            end
        """
        self.write("a.f90", source)
        self.assertEqual(self.printed("-acc -gpu=check -Msave a.f90"), ["2", "338350"])
        self.write("a.f90", source.replace("call square(i, a(i))", "call count_calls(a(i))"))
        for flag in ("-Msave", "-finit-local-zero"):
            self.assertRegex(self.warpfort(f"-acc -c {flag} a.f90", 1).stderr, f"a.f90:4:.*'calls' may be read.*{flag}")

    def test_cuda_lines_are_code_and_cuda_fortran_is_refused_by_name(self):
        self.write("a.F90", "!@cuf print *, _CUDA\n!@acc print *, 2\nend\n")
        self.assertEqual(self.printed("-cuda a.F90"), ["1"])
        self.assertEqual(self.printed("-acc=multicore a.F90"), ["2"])
        for flags, word, text in [("-cuda", "!\\$cuf", "!$cuf kernel do"), ("-acc", "device", "real, device :: a"),
                                  ("", "<<<", "call k<<<1, 1>>>()"), ("-cuda", "attributes", "attributes(device) :: a"),
                                  ("", "attributes", "contains; attributes(global) subroutine k; end subroutine")]:
            self.write("b.f90", f"real :: x\n{text}\nend\n")
            self.assertRegex(self.warpfort(f"-c {flags} b.f90", 1).stderr, f"b.f90:2:.*'{word}' is CUDA Fortran")

    def test_device_pointers_may_be_declared_but_never_get_memory(self):
        module = "module m\nreal, pointer :: p(:), q(:)\n!@cuf attributes(device) :: p, q\n!@cuf attributes(device) q\n"
        self.write("m.f90", module + "end\n")
        self.write("a.f90", "use m, only: p, q\nprint *, 7\nend\n")
        self.assertEqual(self.printed("-cuda m.f90 a.f90"), ["7"])
        self.write("b.f90", "use m\nallocate(q(3))\nend\n")
        self.assertRegex(self.warpfort("-cuda -c b.f90", 1).stderr, "(?s)b.f90:2:.*PROTECTED")
        self.write("m.f90", module + "contains\nsubroutine s\nallocate(p(3))\nend\nend\n")
        self.assertRegex(self.warpfort("-cuda -c m.f90", 1).stderr, "m.f90:3:.*'attributes' is CUDA Fortran")

    def test_handles_can_hold_streams_in_programs_for_cuda(self):
        self.write("a.f90", """
            use accel_lib
            integer(acc_handle_kind) :: queue = 1
            !$acc serial async(queue) copyout(n)
            n = acc_handle_kind
            !$acc end serial
            call acc_wait(queue)
            print *, n, kind(acc_async_sync)
            call included
            end
            subroutine included
              include 'openacc_lib.h'
              print *, acc_handle_kind
            end
            """)
        self.assertEqual(self.printed("-acc=multicore a.f90"), ["4"] * 3)
        self.assertEqual(self.printed("-acc=multicore -cuda a.f90"), ["8"] * 3)

    def test_bare_mp_takes_target_regions_that_gfortran_refuses(self):
        self.write("m.f90", """
            module m
            contains
              integer function square(i)
                !$omp declare target
                square = i * i
              end function
            end module
        """)
        self.write("a.f90", """
            use m
            use omp_lib
            integer :: a(100)
            !$omp metadirective when(user={condition(.true.)}: target teams loop map(present, from: a))
            do i = 1, 100
              a(i) = square(i)
            end do
            print *, sum(a), omp_get_num_devices()
            end
        """)
        self.assertEqual(self.warpfort("-mp -c m.f90 a.f90").stderr, "")
        self.assertEqual(self.printed("-mp a.o m.o"), ["338350", "0"])
        self.assertEqual(self.execute("./a.out").stderr, "")
        self.assertEqual(self.printed("-mp -acc=multicore m.f90 a.f90"), ["338350", "0"])

    def test_locality_needs_no_offload_flag(self):
        self.write("a.f90", """
            n = 0
            do concurrent (integer :: i = 1:100) local(k) reduce(+:n)
              k = i * i
              n = n + k
            end do
            print *, n
            end
        """)
        for flags in ("", "-std=f2018", "-mp"):
            self.assertEqual(self.printed(f"{flags} a.f90"), ["338350"])


class Identities(CompilerTest):
    def test_the_name_chooses_the_macros(self):
        names = "__WARPFORT__ __GFORTRAN__ __NVCOMPILER __PGI __NVCOMPILER_OPENACC_GPU __NVCOMPILER_GPU_SEPARATE_MEM"
        self.write("a.F90", f"{names}\n")
        for name, flags, defined in [("", "-acc", "110000"), ("-gfortran", "", "110000"), ("-nvfortran", "", "101100"),
                                     ("-nvfortran", "-acc", "101111"), ("-nvfortran", "-stdpar -U__PGI", "101000")]:
            words = self.output_of(f"{WARPFORT}{name} -E -P {flags} a.F90")
            self.assertEqual("".join("1" if word == "1" else "0" for word in words), defined, name + flags)

    def test_nvfortran_has_the_iso_preprocessor_and_can_write_it_out(self):
        self.write("a.F90", "#define QUOTE(x) #x\n#ifndef __GNUC__\nprint *, QUOTE(yes)\n#endif\nend\n")
        (self.folder / "nvfortran").symlink_to(Path(WARPFORT))
        self.execute("./nvfortran a.F90")
        self.assertEqual(self.output_of("./a.out"), ["yes"])
        self.execute("./nvfortran -F a.F90")
        self.assertIn('"yes"', (self.folder / "a.f").read_text())
        self.assertIn("overwrite", self.execute("./nvfortran -F a.f", 1).stderr)
