"""What the analysis can tell apart, as the remarks and the launches show it."""

from support import CompilerTest

FLAGS = "-acc -mp=gpu -gpu=emulate,mem:separate"


class Aliasing(CompilerTest):
    def remarks(self, source):
        self.write("a.f90", source)
        return self.warpfort(f"{FLAGS} -Minfo -Mneginfo -c a.f90").stderr

    def test_two_targets_are_apart_unless_one_is_a_dummy(self):
        source = """
            subroutine shift({dummies})
              real, target :: a(1000), b(1000)
              !$acc kernels
              do i = 2, 1000
                a(i) = b(i-1)
              end do
              !$acc end kernels
            end subroutine
            """
        self.assertIn("loop over i parallel", self.remarks(source.format(dummies="")))
        self.assertIn("a and b may share memory", self.remarks(source.format(dummies="b")))

    def test_storing_reals_leaves_the_bounds_in_a_structure_alone(self):
        remarks = self.remarks("""
            module ocean
              type grid
                integer :: first, last, layers
                real, pointer :: depth(:,:)
              end type
            contains
              subroutine deepen(g)
                type(grid), pointer :: g
                !$omp target teams loop
                do k = 1, g%layers
                  do concurrent (i = g%first:g%last)
                    g%depth(i,k) = i
                  end do
                end do
              end subroutine
            end module
            """)
        self.assertIn("loop over i parallel: spread over adjacent threads", remarks)

    def test_a_sequence_that_stays_in_its_plane_is_independent(self):
        source = """
            subroutine clear(x, n)
              real :: x(n)
              x = 0
            end subroutine
            subroutine planes(a, l)
              parameter (n = 20, m = 30)
              real :: a(n,m,l)
              !$acc kernels
              do k = 1, l - 1
                call clear(a(1,1,k), {count})
              end do
              !$acc end kernels
            end subroutine
            """
        self.assertIn("loop over k parallel", self.remarks(source.format(count="n*m")))
        self.assertIn("a.f90:9: missed: loop not spread", self.remarks(source.format(count="n*m + 1")))

    def test_an_absent_array_does_not_send_a_kernel_to_its_fallback(self):
        self.write("a.f90", """
            real :: a(100) = 1
            call add(a, a + 1)
            call add(a)
            contains
              subroutine add(a, extra)
                real :: a(:)
                real, optional :: extra(:)
                !$omp target teams loop
                do i = 1, size(a)
                  if (present(extra)) a(i) = a(i) + extra(i)
                end do
              end subroutine
            end
            """)
        self.warpfort(f"{FLAGS} a.f90")
        given, absent = self.execute("./a.out", NV_ACC_NOTIFY="1").stderr.splitlines()
        self.assertEqual(given, absent)
