// Choosing where regions run, driving the GPU, the reports, and kernels that print or stop.
#include "runtime/cpu/cores.h"
#include "runtime/device.h"
#include "tests/runtime/harness.h"

enum { N = 300 };

static int a[N];

static void two_regions(void)
{
    increment(a, N);
    increment(a, N);
    CHECK(all_are(a, N, 2));
}

static void on_the_cpu(void)
{
    CHECK(wf_device_count() == 0 && wf_current_device() == WF_HOST_DEVICE);
    two_regions();
}

static void on_the_host_by_choice(void)
{
    WfDirective *directive = wf_directive_begin(&omp_site, WF_HOST_DEVICE, false);
    wf_run(directive, successor_launcher, (WfView[]){ints(a, N), ints(a, N), {.dimensions = {{0, N, 0}}}}, NULL);
    wf_directive_end(directive);
    CHECK(all_are(a, N, 1));
}

static void note_thread(const void *threads, int64_t task, int64_t tasks)
{
    (void)tasks;
    ((pthread_t *)threads)[task] = pthread_self();
    usleep(1000);
}

static bool share_tasks(void (*run)(CpuKernel *, const void *, int64_t))
{
    pthread_t threads[N] = {0};
    run(note_thread, threads, N);
    for (int task = 0; task < N; task++)
        if (!pthread_equal(threads[task], pthread_self()))
            return true;
    return false;
}

static void one_thread_for_regions_leaves_copies_more(void)
{
    CHECK(setenv("ACC_NUM_CORES", "1", true) == 0);
    CHECK(share_tasks(wf_cores_copy) == (wf_allowed_core_count() > 1));
    CHECK(!share_tasks(wf_cores_run));
}

static void devices_have_their_own_data(void)
{
    WfProperties properties;
    wf_device_properties(WF_CURRENT_DEVICE, &properties);
    CHECK_STRING(properties.name, "mock 1");
    perform(&acc_site, wf_enter, ints(a, N), WF_MAP_TO);
    wf_select_device(0);
    CHECK(!is_present(a, N) && wf_is_present(1, a, sizeof a));
    wf_device_shut_down(1);
    CHECK(!wf_is_present(1, a, sizeof a) && wf_device_target(2) == WF_TARGET_CPU);
    wf_select_device(3);
    two_regions();
}

static void asynchronous_regions_do_not_wait(void)
{
    perform(&acc_site, wf_enter, ints(a, N), WF_MAP_TO);
    for (int step = 0; step < 3; step++) {
        WfDirective *directive = wf_directive_begin(&acc_site, WF_CURRENT_DEVICE, true);
        wf_run(directive, successor_launcher, (WfView[]){ints(a, N), ints(a, N), {.dimensions = {{0, N, 0}}}}, NULL);
        wf_directive_end(directive);
    }
    CHECK(!wf_is_idle(0, WF_ALL_QUEUES));
    wf_wait(0, WF_ALL_QUEUES, NULL);
    wf_wait(0, WF_ALL_QUEUES, NULL);
    CHECK(wf_is_idle(0, WF_ALL_QUEUES));
    perform(&acc_site, wf_exit, ints(a, N), WF_MAP_FROM);
    CHECK(all_are(a, N, 3));
}

static bool waits_for_region(void (*observe)(void))
{
    const Queues *queues = &wf_device_find(0, NULL)->queues;
    increment(a, N);
    const bool was_busy = !queues_are_idle(queues);
    observe();
    return was_busy && queues_are_idle(queues);
}

static void do_nothing(void)
{
}

static void read_wall_clock(void)
{
    CHECK(clock_gettime(CLOCK_MONOTONIC, &(struct timespec){0}) == 0);
}

static void read_processor_clock(void)
{
    CHECK(clock() > 0);
}

static void ask_if_idle(void)
{
    CHECK(wf_is_idle(0, WF_ALL_QUEUES));
}

static void take_address(void)
{
    CHECK(wf_device_address(0, a));
}

static void *increment_and_wait(void *unused)
{
    increment(a, N);
    CHECK(queues_are_idle(&wf_device_find(0, NULL)->queues));
    return unused;
}

static void waits_are_deferred_until_seen(void)
{
    perform(&acc_site, wf_enter, ints(a, N), WF_MAP_TO);
    increment_and_wait(NULL);
    CHECK(!waits_for_region(do_nothing));
    CHECK(waits_for_region(read_wall_clock));
    CHECK(waits_for_region(read_processor_clock));
    CHECK(waits_for_region(ask_if_idle));
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, increment_and_wait, NULL) == 0 && pthread_join(thread, NULL) == 0);
    CHECK(waits_for_region(take_address));
    increment_and_wait(NULL);
    perform(&acc_site, wf_exit, ints(a, N), WF_MAP_FROM);
    CHECK(all_are(a, N, 8));
}

static void the_last_region_is_waited_for(void)
{
    perform(&acc_site, wf_enter, ints(a, N), WF_MAP_TO);
    for (int step = 0; step < 9; step++)
        increment(a, N);
}

static WfDirective *begin_in_queue(int64_t queue)
{
    WfDirective *directive = wf_directive_begin(&acc_site, WF_CURRENT_DEVICE, true);
    wf_directive_choose_queue(directive, queue);
    return directive;
}

static void increment_in_queue(int64_t queue, int *array, int64_t count)
{
    WfDirective *directive = begin_in_queue(queue);
    const WfView view = ints(array, count);
    wf_run(directive, successor_launcher, (WfView[]){view, view, {.dimensions = {{0, count, 0}}}}, NULL);
    wf_directive_end(directive);
}

// A large download does not hold up the host, and is complete for whatever follows it.
static void queues_overlap(void)
{
    enum { LARGE = 1200000 };
    static int large[LARGE];
    perform(&acc_site, wf_enter, ints(a, N), WF_MAP_TO);
    wf_directive_end(with(begin_in_queue(7), wf_enter, ints(large, LARGE), WF_MAP_TO));
    increment_in_queue(7, large, LARGE);
    wf_directive_end(with(begin_in_queue(7), wf_update, ints(large, LARGE), WF_MAP_FROM));
    increment_in_queue(8, a, N);
    CHECK_EQUAL(large[LARGE - 1], 0);
    wf_join(0, 8, 7);
    wf_wait(0, 8, NULL);
    CHECK(all_are(large, LARGE, 1));

    increment_in_queue(7, large, LARGE);
    wf_directive_end(with(begin_in_queue(7), wf_exit, ints(large, LARGE), WF_MAP_FROM));
    increment_in_queue(7, large, LARGE);
    CHECK(all_are(large, LARGE, 3));
}

// A box, of more than a staging buffer.
static void a_section_is_one_transfer(void)
{
    enum { X = 9, Y = 500, Z = 600 };
    static int box[Z][Y][X];
    const WfView section = {(char *)&box[1][1][1],
                            sizeof(int),
                            3,
                            {{1, 4, sizeof(int)}, {1, Y - 2, sizeof box[0][0]}, {1, Z - 2, sizeof box[0]}}};
    WfDirective *data = with(begin(&acc_site), wf_hold, ints(box[0][0], X * Y * Z), WF_MAP_ZERO);
    for (int index = 0; index < X * Y * Z; index++)
        ((int *)box)[index] = index;
    perform(&acc_site, wf_update, section, WF_MAP_TO);
    fill(box[0][0], X * Y * Z, -1);
    perform(&acc_site, wf_update, section, WF_MAP_FROM);
    wf_directive_end(data);
    for (int index = 0; index < X * Y * Z; index++) {
        const int x = index % X, y = index / X % Y, z = index / X / Y;
        const bool is_inside = x >= 1 && x <= 4 && y >= 1 && y < Y - 1 && z >= 1 && z < Z - 1;
        CHECK_EQUAL(((int *)box)[index], is_inside ? index : -1);
    }
}

static void demanding_kernel(void)
{
    successor.flags = WF_KERNEL_ALLOCATES | WF_KERNEL_RECURSES;
    two_regions();
}

WF_KERNEL(wild_kernel, Arguments, 64, 1)
{
    *(volatile char *)args.to = 0;
}

static void wild_launcher(WfCall *call)
{
    static WfKernel wild = KERNEL(wild_kernel, 0, NULL);
    wf_begin(call, &omp_site);
    launch(call, &wild, (Arguments){0});
}

static void fault(void)
{
    region(wild_launcher, NULL);
}

WF_CPU_KERNEL(count_cpu, Arguments)
{
    for (int step = 0; step < 100; step++)
        wf_atomic_add_f64(args.to, (double)task);
}

static void count_launcher(WfCall *call)
{
    static WfKernel count = {.cpu = count_cpu};
    for (uint32_t tasks = 0; tasks < 300; tasks++) {
        double sum = 0;
        wf_launch(call, &count, &(WfGeometry){{tasks, 1, 1}, {1, 1, 1}, 0}, &(Arguments){.to = (char *)&sum},
                  sizeof sum);
        CHECK_EQUAL(sum, 50 * tasks * (tasks - 1));
    }
}

static void cores_run_each_task_once(void)
{
    region(count_launcher, NULL);
}

// Printing and stopping -----------------------------------------------------------------------------------------------

enum { PRINTS, STOPS_WITH_CODE, STOPS_WITH_ERROR };

WF_FUNCTION void speak(Arguments args)
{
    wf_record record = wf_print_begin(args.log, 6, 3, 0, 0);
    wf_print_text(&record, "row", 3);
    wf_print_i32(&record, 400);
    wf_print_f32(&record, 0.5F);
    wf_print_bool(&record, 1);
    wf_print_i8(&record, -3);
    wf_print_c32(&record, (wf_c32){1, 2});
    wf_print_end(&record);
    record = wf_print_begin(args.log, 2, 0, "(i4,f6.2)", 9);
    wf_print_i64(&record, 7);
    wf_print_f64(&record, 0.25);
    wf_print_end(&record);
    if (args.first == STOPS_WITH_CODE)
        wf_stop(args.log, 0, 1, 3, 0, 0, "guard.f90", 9);
    if (args.first == STOPS_WITH_ERROR)
        wf_stop(args.log, 1, 0, 0, "odd input", 9, "guard.f90", 8);
}

WF_KERNEL(speak_kernel, Arguments, 64, 1)
{
    if (wf_block(x) == 1 && wf_thread(x) == 7)
        speak(args);
}

WF_CPU_KERNEL(speak_cpu, Arguments)
{
    if (task == 1)
        speak(args);
}

static void speak_launcher(WfCall *call)
{
    static WfKernel kernel = KERNEL(speak_kernel, WF_KERNEL_LOGS, speak_cpu);
    const char *kind = getenv("KIND");
    wf_begin(call, &omp_site);
    launch(call, &kernel, (Arguments){.first = kind ? strtol(kind, NULL, 10) : PRINTS, .log = wf_log(call)});
}

static void speak_twice(void)
{
    region(speak_launcher, NULL);
    region(speak_launcher, NULL);
}

// As gfortran prints the same items.
#define SPOKEN " row         400  0.500000000     T   -3             (1.00000000,2.00000000)\n   7  0.25\n"
#define NO_GPU "MOCK_CUDA_DEVICES=0"
#define TRACE "MOCK_CUDA_TRACE=1"

static const Scenario scenarios[] = {
    SCENARIO(two_regions, ON_ALL, .counted = "\n", .count = 0),
    SCENARIO(on_the_cpu, ON_GPU, .environment = {NO_GPU}, .counted = "\n", .count = 1,
             .says = {"no usable GPU (no device is detected); running on the CPU"}),
    SCENARIO(on_the_cpu, ON_GPU, .environment = {"MOCK_CUDA_ARCHITECTURE=70"}, .says = {"built for cc75"}),
    SCENARIO(on_the_cpu, ON_GPU, .environment = {NO_GPU, "OMP_TARGET_OFFLOAD=MANDATORY"}, .status = 1,
             .says = {"test.f90:12: error: OMP_TARGET_OFFLOAD is MANDATORY"}),
    SCENARIO(on_the_host_by_choice, ON_ALL, .environment = {NO_GPU, "OMP_TARGET_OFFLOAD=MANDATORY"}, .counted = "\n"),
    SCENARIO(on_the_cpu, ON_ALL, .environment = {"OMP_TARGET_OFFLOAD=disabled"}, .counted = "\n"),
    SCENARIO(on_the_cpu, ON_ALL, .environment = {"ACC_DEVICE_TYPE=MultiCore"}, .counted = "\n"),
    SCENARIO(two_regions, ON_ALL, .environment = {"WARPFORT_MEMORY_LIMIT=lots"}, .status = 1, .says = {"a size"}),
    SCENARIO(one_thread_for_regions_leaves_copies_more, ON_CPU),
    SCENARIO(devices_have_their_own_data, ON_GPU, .environment = {"MOCK_CUDA_DEVICES=2", "ACC_DEVICE_NUM=1"},
             .status = 1, .says = {"there is no device 3"}),
    SCENARIO(two_regions, ON_GPU, .environment = {TRACE, "ACC_DEVICE_NUM=1"}, .says = {"load cubin 90"}),
    SCENARIO(two_regions, ON_GPU, .environment = {TRACE}, .says = {"load cubin 90"}, .counted = "load", .count = 1),
    SCENARIO(two_regions, ON_GPU, .environment = {TRACE, "MOCK_CUDA_ARCHITECTURE=89"}, .says = {"load cubin 86"},
             .counted = "occupancy", .count = 1),
    SCENARIO(two_regions, ON_GPU, .environment = {TRACE, "MOCK_CUDA_ARCHITECTURE=100"}, .says = {"load ptx 90"}),
    SCENARIO(queues_overlap, ON_GPU, .environment = {TRACE}, .says = {"launch in 1", "launch in 2", "2 follows 1"}),
    SCENARIO(a_section_is_one_transfer, ON_DEVICES, .environment = {"NV_ACC_NOTIFY=2"}, .counted = "CUDA data",
             .count = 2),
    SCENARIO(asynchronous_regions_do_not_wait, ON_GPU, .environment = {TRACE}, .counted = "wait", .count = 2),
    SCENARIO(waits_are_deferred_until_seen, ON_GPU),
    SCENARIO(the_last_region_is_waited_for, ON_GPU, .environment = {TRACE}, .counted = "wait", .count = 2),
    SCENARIO(the_last_region_is_waited_for, ON_GPU, .environment = {TRACE, "NV_ACC_SYNCHRONOUS=1"}, .counted = "wait",
             .count = 9),
    SCENARIO(demanding_kernel, ON_GPU, .environment = {TRACE}, .says = {"limit 2 = 33554432", "limit 0 = 8192"}),
    SCENARIO(fault, ON_DEVICES, .status = 1,
             .says = {"test.f90:14: error: fault on device 0 in this region of 'step':"}),
    SCENARIO(cores_run_each_task_once, ON_CPU),
    SCENARIO(two_regions, ON_ALL, .environment = {"PGI_ACC_NOTIFY=1"}, .count = 2,
             .counted = "launch CUDA kernel  file=test.f90 function=step line=14 device=0 threadid=1 num_gangs="),
    SCENARIO(speak_twice, ON_EMULATOR, .environment = {"NVCOMPILER_ACC_NOTIFY=1"},
             .says = {"kernelname=speak_kernel grid=<<<6,1,1>>> block=<<<64,1,1>>> shmem=0b\n"}),
    SCENARIO(two_regions, ON_GPU, .environment = {"NV_ACC_TIME=1"},
             .says = {"test.f90:14 step\n    kernels          2         3.000 ms", "downloads        2", "2400 bytes"}),
    SCENARIO(speak_twice, ON_ALL, .says = {SPOKEN SPOKEN}, .counted = "\n", .count = 4),
    SCENARIO(speak_twice, ON_ALL, .environment = {"KIND=1"}, .status = 3,
             .says = {SPOKEN, "guard.f90:9: stop in a kernel\n", "STOP 3"}),
    SCENARIO(speak_twice, ON_ALL, .environment = {"KIND=2"}, .status = 1, .says = {"ERROR STOP odd input"}),
    SCENARIO(speak_twice, ON_ALL, .environment = {"WARPFORT_PRINT_BUFFER=200"}, .says = {" row "},
             .counted = "output is lost", .count = 2),
};

int main(int count, char **arguments)
{
    return run_scenarios(scenarios, COUNT(scenarios), count, arguments);
}
