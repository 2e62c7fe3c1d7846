"""The module curand, against a stand-in for the library."""

from support import CompilerTest


class Curand(CompilerTest):
    def test_arguments_reach_the_library_as_c_declares_them(self):
        self.write("library.c", """
            #include <stddef.h>
            typedef long long Long;
            static Long state;
            int curandCreateGenerator(Long **generator, int kind) { *generator = &state; return kind - 101; }
            int curandSetPseudoRandomGeneratorSeed(Long *generator, Long seed) { *generator = seed; return 0; }
            int curandSetGeneratorOffset(Long *generator, Long offset) { *generator += offset >> 40; return 0; }
            #define FILL(name, T, value, ...) int curandGenerate##name(Long *g, T *out, size_t n, ##__VA_ARGS__) \\
                { while (n--) out[n] = *g + value; return 0; }
            FILL(, int, 1) FILL(LongLong, Long, 2) FILL(Uniform, float, 3) FILL(UniformDouble, double, 4)
            FILL(Normal, float, m - s, float m, float s) FILL(NormalDouble, double, m + s, double m, double s)
            FILL(LogNormal, float, m / s, float m, float s) FILL(LogNormalDouble, double, m * s, double m, double s)
            """)
        self.write("main.f90", """
            use curand
            use openacc_curand
            type(curandGenerator) :: g
            integer :: i(2) = 0, status(11)
            integer(8) :: k(1) = 0
            real :: x(3) = 0
            real(8) :: d(2, 2) = 0
            status(1) = curandCreateGenerator(g, CURAND_RNG_PSEUDO_XORWOW)
            status(2) = curandSetPseudoRandomGeneratorSeed(g, -10)
            status(3) = curandSetGeneratorOffset(g, 110 * 2_8**40)
            !$acc data copy(i, k, x, d)
            !$acc host_data use_device(i, k, x, d)
            status(4) = curandGenerate(g, i, 1)
            status(5) = curandGenerate(g, k, 1_8)
            status(6) = curandGenerate(g, x, 3)
            status(7) = curandGenerateUniformDouble(g, d, 4)
            status(8) = curandGenerateNormal(g, x(2), 2, 8.0, 2.0)
            status(9) = curandGenerateLogNormal(g, x(3:), 1, 10.0, 2.0)
            status(10) = curandGenerateNormalDouble(g, d(:, 2), 2, 8d0, 2d0)
            status(11) = curandGenerateLogNormal(g, d(2, 2), 1, 8d0, 2d0)
            !$acc end host_data
            if (any(d /= 0)) error stop 1
            !$acc end data
            if (any(status /= CURAND_STATUS_SUCCESS)) error stop 2
            print *, i, k, nint(x), nint(d)
            end
            """)
        self.warpfort("-acc -gpu=emulate library.c main.f90")
        self.assertEqual(" ".join(self.output_of("./a.out")), "101 0 102 103 106 105 104 104 110 116")

    def test_the_toolkits_library_is_linked_unasked(self):
        self.write("library.c", "int curandCreateGenerator(void) { return 7; }\n")
        self.write("a.f90", "use curand\ntype(curandGenerator) :: g\nprint *, curandCreateGenerator(g, 100)\nend\n")
        self.execute("mkdir -p kit/lib64")
        self.execute("cc -shared -fPIC library.c -o kit/lib64/libcurand.so")
        self.warpfort("-acc -cuda -gpu=emulate a.f90", NVHPC_CUDA_HOME=str(self.folder / "kit"))
        self.assertEqual(self.output_of("./a.out"), ["7"])

    def test_a_generator_in_a_kernel_is_an_error(self):
        self.write("a.f90", "use openacc_curand\n!$acc serial\ncall curand_init(1, 0, 0, h)\n!$acc end serial\nend\n")
        self.assertRegex(self.warpfort("-acc -gpu=emulate a.f90", status=1).stderr, "a.f90:3.*curand_init")
