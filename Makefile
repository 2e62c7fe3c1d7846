# make          builds $(BUILD)/bin/warpfort, which finds the rest in ../lib/warpfort
# make demo     compiles and runs examples/heat
# make test     runs every test; ONLY=regex picks some
# make bench    times the workloads against their CUDA baselines
# make lint     runs the formatter's check and the linters
BUILD ?= build
OPTIMISE ?= -O2 -g
GFORTRAN ?= gfortran
PYTHON ?= python3
WARNINGS = -Wall -Wextra -Werror
LANGUAGE = -std=c17 -D_GNU_SOURCE -DWARPFORT_GFORTRAN='"$(GFORTRAN)"' -I.
FLAGS = $(LANGUAGE) $(WARNINGS) $(OPTIMISE) -MMD -MP
COMPILER_LIBRARIES = -lmpfr -lgmp -lelf -lz -lm -ldl -pthread
RUNTIME_LIBRARIES = -lgfortran -lgomp -lm -ldl -pthread

HOME_FOLDER = $(BUILD)/lib/warpfort
MODULE_FOLDER = $(HOME_FOLDER)/modules
WARPFORT = $(BUILD)/bin/warpfort
COMPILER_ARCHIVE = $(BUILD)/obj/libcompiler.a
RUNTIME = $(HOME_FOLDER)/libwarpfort.a

objects_of = $(patsubst %,$(BUILD)/obj/%.o,$(basename $(1)))
MAIN_OBJECT = $(call objects_of,src/driver/main.c)
COMPILER_OBJECTS = $(filter-out $(MAIN_OBJECT),$(call objects_of,$(wildcard src/*/*.c)))
MODULE_SOURCES = $(wildcard runtime/fortran/*.f90 runtime/fortran/*.F90)
RUNTIME_OBJECTS = $(call objects_of,$(wildcard runtime/*.c runtime/*/*.c runtime/*/*.S) $(MODULE_SOURCES))
HEADERS = $(patsubst %,$(HOME_FOLDER)/include/%,$(wildcard abi/*.h)) \
	$(patsubst runtime/fortran/include/%,$(MODULE_FOLDER)/%,$(wildcard runtime/fortran/include/*))
MOCK_DRIVER = $(BUILD)/tests/runtime/mock/libcuda.so.1
TEST_PROGRAMS = $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*_test.c tests/runtime/*_test.c))

.PHONY: all compiler runtime test-programs setup demo test bench bench-pack lint clean
.DELETE_ON_ERROR:
.SECONDARY:

all: compiler runtime
compiler: $(WARPFORT)
runtime: $(RUNTIME) $(HEADERS)
test-programs: $(TEST_PROGRAMS)

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(FLAGS) -Isrc -c $< -o $@

$(WARPFORT): $(MAIN_OBJECT) $(COMPILER_ARCHIVE)
	@mkdir -p $(@D)
	$(CC) $(OPTIMISE) $^ $(COMPILER_LIBRARIES) -o $@

$(COMPILER_ARCHIVE): $(COMPILER_OBJECTS)
$(RUNTIME): $(RUNTIME_OBJECTS)
$(COMPILER_ARCHIVE) $(RUNTIME):
	@mkdir -p $(@D) && rm -f $@
	@$(AR) qcs $@ $^

$(BUILD)/obj/runtime/%.o: runtime/%.c
	@mkdir -p $(@D)
	$(CC) $(FLAGS) -fPIC -pthread -c $< -o $@

$(BUILD)/obj/runtime/%.o: runtime/%.S
	@mkdir -p $(@D)
	$(CC) -I. -fPIC -c $< -o $@

# A module's file bears its name, and is compiled after those that it uses.
modules_used_by = $(shell sed -n 's/^ *use  *\([a-z_0-9]*\).*/\1/p' $(1))
define module_rule
$(call objects_of,$(1)): $(1) $(wildcard runtime/fortran/include/*) $(call objects_of,$(filter-out $(1), \
		$(filter $(foreach used,$(call modules_used_by,$(1)),%/$(used).f90 %/$(used).F90),$(MODULE_SOURCES))))
	@mkdir -p $$(@D) $(MODULE_FOLDER)
	$(GFORTRAN) -O2 -fPIC -frecursive -ffree-line-length-none -Iruntime/fortran/include -J$(MODULE_FOLDER) -c $$< -o $$@
endef
$(foreach source,$(MODULE_SOURCES),$(eval $(call module_rule,$(source))))

$(HOME_FOLDER)/include/%: %
	@install -D -m 644 $< $@

$(MODULE_FOLDER)/%: runtime/fortran/include/%
	@install -D -m 644 $< $@

$(BUILD)/obj/tests/runtime/%.o: FLAGS += -fno-strict-aliasing -ffp-contract=off

$(BUILD)/tests/unit/%: $(BUILD)/obj/tests/unit/%.o $(COMPILER_ARCHIVE)
	@mkdir -p $(@D)
	$(CC) $(OPTIMISE) $^ $(COMPILER_LIBRARIES) -o $@

$(BUILD)/tests/runtime/%_test: $(BUILD)/obj/tests/runtime/%_test.o $(RUNTIME) | $(MOCK_DRIVER)
	@mkdir -p $(@D)
	$(CC) $(OPTIMISE) -rdynamic $^ $(RUNTIME_LIBRARIES) -o $@

$(MOCK_DRIVER): tests/runtime/mock_cuda.c
	@mkdir -p $(@D) $(BUILD)/obj/tests/runtime
	$(CC) $(FLAGS) -MF $(BUILD)/obj/tests/runtime/mock_cuda.d -shared -fPIC $< -o $@

$(BUILD)/bench/%: $(BUILD)/obj/bench/%.o $(COMPILER_ARCHIVE)
	@mkdir -p $(@D)
	$(CC) $(OPTIMISE) $^ $(COMPILER_LIBRARIES) -o $@

clean:
	rm -rf $(BUILD)

-include $(wildcard $(BUILD)/obj/*/*.d $(BUILD)/obj/*/*/*.d)
