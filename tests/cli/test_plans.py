"""The shape of plans, as the remarks and the report show it, so that a lost optimisation fails without a GPU."""

import re

from support import ROOT, CompilerTest

WORKLOADS = ROOT / "bench" / "workloads"
FLAGS = "-O2 -acc -mp=gpu -stdpar=gpu -gpu=cc90,mem:separate"

LAYERS = """
subroutine smooth(n, m, a, b)
  integer :: n, m, i, k
  real :: a(n,m), b(n,m), t(n), s
  !$omp target teams loop private(t, s)
  do k = 1, m
    do concurrent (i = 1:n)
      t(i) = a(i,k)**2
    end do
    {between}
    do concurrent (i = 2:n)
      {target}(i,k) = t(i) - t(i-1)
    end do
  end do
end subroutine
"""

ROW_SUMS = """
program sums
  implicit none
  integer, allocatable :: a(:,:), first(:), second(:)
  integer :: n, m, i, k, s, total, none
  character(9) :: word
  call get_command_argument(1, word); read (word, *) n
  call get_command_argument(2, word); read (word, *) m
  none = command_argument_count() - 2
  a = reshape([(mod(i, 13), i = 1, n*m)], [n, m])
  allocate (first(n), second(n))
  !$omp target teams loop
  do i = 1, n
    s = i
    !$omp loop reduction(+:s)
    do k = 1, m
      s = s + a(i,k)
    end do
    first(i) = s - i
  end do
  total = 7
  !$acc parallel loop reduction(+:total)
  do i = 1, n
    s = 0
    !$acc loop reduction(max:s)
    do k = 1, m
      s = max(s, a(i,k))
    end do
    if (none > 0) then
      !$acc loop reduction(+:s)
      do k = 1, m/none
        s = s + a(i,k)
      end do
    end if
    second(i) = s
    total = total + s
  end do
  print *, all(first == sum(a, 2)), all(second == maxval(a, 2)), total == 7 + sum(second)
end program
"""


class Plans(CompilerTest):
    def remarks(self, source):
        self.write("a.f90", source)
        return self.warpfort(f"{FLAGS} -Minfo -Mneginfo -c a.f90").stderr

    def workload(self, name, flags=""):
        """The remarks, and the kernels of the report."""
        folder = WORKLOADS / name
        sources = " ".join(f"'{folder / source}'" for source in (folder / "sources").read_text().split())
        command = f"{(folder / 'flags').read_text().strip()} -gpu=cc90 {flags} {sources}"
        return self.warpfort(f"{command} -Minfo").stderr, self.report(command)["kernels"]

    def assert_lean(self, kernels):
        self.assertTrue(kernels)
        for kernel in kernels:
            self.assertEqual((kernel["device_calls"], kernel["stack_bytes"], kernel["spill_bytes"]), (0, 0, 0), kernel)

    def test_calls_across_files_give_the_kernel_of_hand_inlined_code(self):
        remarks, kernels = self.workload("advection")
        for callee in ("reconstruct", "face_fluxes", "apply_fluxes", "limited"):
            self.assertIn(f"{callee} inlined", remarks)
        self.assertIn("private arrays sx, sy, fx, fy fused away", remarks)
        self.assert_lean(kernels)
        _, by_hand = self.workload("advection", "-DHAND_INLINED")
        fast, twin = ([kernel for kernel in each if kernel["procedure"] == "advect" and not kernel["is_fallback"]]
                      for each in (kernels, by_hand))
        self.assertEqual([kernel["shape"] for kernel in fast + twin], ["flat", "flat"])
        self.assertLessEqual(fast[0]["registers"], twin[0]["registers"] + 8)

    def test_a_one_element_array_is_reduced_as_a_scalar(self):
        remarks, kernels = self.workload("laplace")
        self.assertIn("reduction(max:change)", remarks)
        self.assertNotRegex(remarks, "lives? in")
        self.assertRegex(remarks, r"laplace.f90:\d+: info: loop over j parallel: .* iterations a thread")
        self.assert_lean(kernels)

    def test_the_stride_one_loop_goes_on_adjacent_threads(self):
        remarks, kernels = self.workload("duct")
        self.assertIn("loop over i parallel: spread over adjacent threads", remarks)
        self.assert_lean(kernels)

    def test_an_array_between_nests_is_fused_away(self):
        for between in ("", "b(1,k) = 0", "s = a(1,k)"):
            remarks = self.remarks(LAYERS.format(between=between, target="b"))
            self.assertIn("a.f90:5: info: private array t fused away", remarks)

    def test_an_update_in_place_stores_the_array_and_keeps_the_nests_flat(self):
        remarks = self.remarks(LAYERS.format(between="", target="a"))
        self.assertIn("a.f90:11: missed: t not fused away: this overwrites a, from which", remarks)
        self.assertIn("private array t lives in device memory, all its copies together", remarks)
        self.assertNotIn("team", remarks)

    def test_slices_of_assumed_shape_arrays_reach_explicit_shape_dummies_without_a_copy(self):
        remarks = self.remarks("""
            subroutine twice(a, b, n, m)
              real :: a(:,:,:), b(:,:,:), t(n,m)
              !$omp target teams loop private(t)
              do k = 1, size(a, 3)
                call add_one(n, m, a(:,:,k), t)
                call add_one(n, m, t, b(:,:,k))
              end do
            end subroutine
            subroutine add_one(n, m, x, y)
              real :: x(n,m), y(n,m)
              do concurrent (j = 1:m, i = 1:n)
                y(i,j) = x(i,j) + 1
              end do
            end subroutine
            """)
        self.assertIn("private array t fused away", remarks)
        self.assertNotIn("temporary", remarks)

    def test_nests_that_meet_only_at_the_same_point_share_a_kernel(self):
        for subscript, kernels in (("i", 1), ("n+1-i", 2)):
            between = f"do concurrent (i = 1:n); b({subscript},k) = t(i); end do"
            self.write("a.f90", LAYERS.format(between=between, target="b") + "end")
            fast = [kernel for kernel in self.report(f"{FLAGS} a.f90")["kernels"] if not kernel["is_fallback"]]
            self.assertEqual(len(fast), kernels)

    def test_control_flow_between_nests_needs_teams(self):
        remarks = self.remarks(LAYERS.format(between="if (t(3) < 0) cycle", target="b"))
        self.assertIn("inner loops of line 5 not fused: a private array is read between them", remarks)
        self.assertIn("loop over i parallel: spread over the threads of a team", remarks)
        self.assertIn("private array t lives in scratch memory, one copy a team", remarks)

    def test_a_cycle_between_nests_does_not_stop_fusion(self):
        remarks = self.remarks(LAYERS.format(between="if (k == 3) cycle", target="b"))
        self.assertIn("private array t fused away", remarks)

    def test_a_periodic_halo_does_not_stop_fusion(self):
        self.assertIn("private array t fused away", self.remarks(LAYERS.format(between="t(1) = t(n)", target="b")))

    def test_plain_loops_over_rows_are_shared_out(self):
        remarks = self.remarks("""
            subroutine rows(n, m, a, b)
              real :: a(n,m), b(n,m)
              !$acc parallel loop
              do j = 1, m
                a(:,j) = 2*b(:,j)
                do i = 2, n
                  b(i,j) = a(i,j) - a(i-1,j)
                end do
              end do
            end subroutine
            """)
        self.assertIn("a.f90:6: info: loop over i parallel: spread over adjacent threads", remarks)

    def test_a_workspace_that_is_private_to_the_gangs_does_not_serialise_their_loop(self):
        remarks = self.remarks("""
subroutine totals(n, m, a, total)
  integer :: n, m, j
  real :: a(n,m), total(m), w(n)
  !$acc parallel private(w)
  !$acc loop gang
  do j = 1, m
    w = a(:,j)
    total(j) = sum(w * w(n:1:-1))
  end do
  !$acc end parallel
end subroutine
""")
        self.assertIn("loop over j parallel", remarks)
        self.assertNotIn("warning", remarks)

    def test_a_dependence_is_named_and_the_loop_beside_it_is_spread(self):
        remarks = self.remarks("""
            subroutine sweep(n, m, a)
              integer :: n, m, i, j
              real :: a(n,m)
              !$acc kernels
              do j = 2, m
                do i = 1, n
                  a(i,j) = a(i,j) + a(i,j-1)
                end do
              end do
              !$acc end kernels
            end subroutine
            """)
        self.assertIn("a.f90:5: missed: loop not spread over threads: one iteration may write an element of a", remarks)
        self.assertIn("a.f90:6: info: loop over i parallel", remarks)

    def test_a_threads_large_array_is_interleaved(self):
        remarks, kernels = self.workload("bigprivate")
        self.assertIn("private arrays x, v live in scratch memory, interleaved across threads", remarks)
        self.assert_lean(kernels)

    def test_recursion_stays_a_call_and_says_so(self):
        remarks = self.remarks("""
            recursive integer function down(n) result(r)
              integer :: n
              r = 0
              if (n > 0) r = 1 + down(n - 1)
            end function
            subroutine fill(a)
              integer :: a(100), i, down
              !$acc parallel loop
              do i = 1, 100
                a(i) = down(i)
              end do
            end subroutine
            """)
        self.assertIn("a.f90:10: missed: down not inlined: it is recursive", remarks)

    def test_a_carried_scalar_that_is_no_reduction_is_warned_of(self):
        remarks = self.remarks("""
            subroutine decay(n, a, s)
              integer :: n, i
              real :: a(n), s
              !$acc parallel loop copy(s)
              do i = 1, n
                s = 0.5*s + a(i)
              end do
            end subroutine
            """)
        self.assertIn("warning: this loop runs in order: it passes 's'", remarks)

    def test_only_an_array_that_all_iterations_fill_alike_may_be_shared(self):
        remarks = self.remarks((ROOT / "tests" / "run" / "arrays-filled-alike.f90").read_text())
        self.assertEqual(re.findall(r"same elements of '(\w+)'", remarks), ["twice", "late", "own", "moving"])

    def test_an_array_of_each_gang_holds_no_gang_loop_back(self):
        remarks = self.remarks((ROOT / "tests" / "run" / "workspaces-of-gangs.f90").read_text())
        self.assertEqual(re.findall(r"same elements of '(\w+)'", remarks), ["common"])
        self.assertEqual(remarks.count("each gang works in an array of its own"), 4)

    def test_a_transpositions_warps_cover_several_rows(self):
        self.write("a.f90", "real :: a(99,70), b(70,99)\ncall random_number(a)\n!$acc parallel loop collapse(2)\n"
                            "do j = 1, 70\ndo i = 1, 99\nb(j,i) = a(i,j)\nend do\nend do\n"
                            "if (any(b /= transpose(a))) error stop\nend\n")
        self.warpfort("-acc -gpu=emulate a.f90")
        self.assertIn("block=8x16", self.execute("./a.out", NV_ACC_NOTIFY="1").stderr)

    def test_a_temporary_of_a_kernels_region_holds_no_loop_back(self):
        remarks = self.remarks((ROOT / "tests" / "run" / "temporaries-of-kernels.f90").read_text())
        self.assertIn("loop over j parallel: spread over threads and blocks", remarks)

    def test_the_search_of_a_whole_array_is_shared_out(self):
        remarks = self.remarks("subroutine f(a, at)\nreal :: a(:,:)\ninteger :: at(2)\n"
                               "!$acc kernels\nat = maxloc(a)\n!$acc end kernels\nend\n")
        self.assertRegex(remarks, r"(?s)reduction\(max:.*adjacent threads.*reduction\(min:")

    def test_the_launcher_sizes_teams_by_their_number(self):
        self.warpfort(f"-acc -gpu=emulate '{ROOT / 'tests' / 'run' / 'teams-of-each-size.f90'}'")
        launches = self.execute("./a.out", NV_ACC_NOTIFY="1").stderr
        self.assertEqual(re.findall(r"block=(\d+)", launches), ["1024", "256", "64"])

    def test_scalars_set_under_conditions_leave_a_nest_collapsed(self):
        remarks = self.remarks((ROOT / "tests" / "run" / "scalars-set-under-conditions.f90").read_text())
        self.assertEqual(remarks.count("loop over i parallel: spread over adjacent threads"), 4)
        self.assertEqual(re.findall(r"warning: this loop runs in order: it passes '(\w+)'", remarks), ["counter"])

    def test_a_jump_into_a_loop_of_gotos_leaves_no_loop_with_two_entries(self):
        self.write("a.f90", "real :: a(99,40)\nread *, a\ndo concurrent (i = 1:99)\ndo k = 2, 40\n"
                            "if (mod(i + k, 5) == 0) goto 20\n10 a(i,k) = a(i,k) + a(i,k-1)\n"
                            "20 a(i,k) = a(i,k)/3 + 1000\nif (a(i,k) < 1500) goto 10\n"
                            "end do\nend do\nprint *, a\nend\n")
        self.report(f"{FLAGS} a.f90")
        self.assertNotIn("left unoptimised", self.warpfort(f"{FLAGS} a.f90").stderr)

    def test_maxima_that_ptxas_would_get_wrong_are_avoided_or_left_unoptimised(self):
        forms = {"t = max(a(i,1), -a(i,2), -a(i,3))": False,
                 "t = a(i,1); if (-a(i,2) > t) t = -a(i,2); if (-a(i,3) > t) t = -a(i,3)": True}
        for statements, is_exposed in forms.items():
            self.write("a.f90", f"integer :: a(99,3), m(99), t\nread *, a\ndo concurrent (i = 1:99)\n{statements}\n"
                                "m(i) = t\nend do\nprint *, m\nend\n")
            self.report(f"{FLAGS} a.f90")
            self.assertEqual("left unoptimised" in self.warpfort(f"{FLAGS} a.f90").stderr, is_exposed)

    def test_a_short_nest_gives_each_long_reduction_a_team(self):
        self.write("a.f90", ROW_SUMS)
        self.warpfort("-acc -mp=gpu -gpu=emulate a.f90")
        for rows, columns, has_teams in ((5, 700, True), (5, 9, False), (2100, 70, False)):
            with self.subTest(rows=rows, columns=columns):
                run = self.execute(f"./a.out {rows} {columns}", NV_ACC_NOTIFY="1")
                self.assertEqual(run.stdout.split(), ["T", "T", "T"])
                grids = re.findall(r"grid=<*(\d+)", run.stderr)
                self.assertEqual([int(grid) == rows for grid in grids], [has_teams] * 2, run.stderr)

    def test_sweeps_over_arrays_carved_from_one_workspace_are_joined(self):
        source = ROOT / "tests" / "run" / "arrays-carved-from-a-workspace.f90"
        remarks = self.warpfort(f"{FLAGS} -Mcray=pointer -Minfo=all -c '{source}'").stderr
        self.assertEqual(len(re.findall(r"joined with that of line 41\b", remarks)), 2, remarks)
