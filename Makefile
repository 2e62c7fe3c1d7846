BUILD ?= build
OPTIMISE ?= -O2 -g
WARNINGS = -Wall -Wextra -Werror
FLAGS = -std=c17 -D_GNU_SOURCE $(WARNINGS) $(OPTIMISE)

$(BUILD)/obj/src/%.o: src/%.c
	@mkdir -p $(@D)
	$(CC) $(FLAGS) -I. -Isrc -MMD -MP -c $< -o $@

-include $(wildcard $(BUILD)/obj/src/*/*.d)
