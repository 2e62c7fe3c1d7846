"""Which OpenMP parallel constructs keep the plans of plain loops, and which need a team's threads."""

from support import CompilerTest

SOURCE = """
subroutine sweep(n, m, a, b)
  integer :: n, m, i, j
  real :: a(n,m), b(n,m), t
  !$omp target teams distribute
  do j = 1, m
    !$omp parallel private(t) num_threads(64)
    !$omp do schedule(static, 4)
    do i = 1, n
      a(i,j) = 2*a(i,j)
    end do
    {between}
    !$omp do
    do i = 1, n
      b(i,j) = a(n+1-i,j)
    end do
    !$omp end parallel
  end do
end subroutine
"""
WHOLE = "each team runs the whole region in one kernel"


class Threads(CompilerTest):
    def remarks(self, between):
        self.write("a.f90", SOURCE.format(between=between))
        return self.warpfort("-O2 -mp=gpu -gpu=cc90 -Minfo -c a.f90").stderr

    def test_loops_and_barriers_leave_the_scheduler_free(self):
        remarks = self.remarks("!$omp barrier")
        self.assertIn("loop over i parallel", remarks)
        self.assertNotIn(WHOLE, remarks)

    def test_other_statements_run_on_each_thread(self):
        remarks = self.remarks("t = a(1,j)")
        self.assertIn(WHOLE, remarks)
        self.assertIn("each of a team's threads", remarks)
