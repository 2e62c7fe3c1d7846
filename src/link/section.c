#include "link/section.h"

#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <unistd.h>

enum { BYTES_PER_LINE = 4096 };

void section_print(Text *assembly, const Text *ir)
{
    text_add(assembly, "\t.section " IR_SECTION ",\"\",%progbits\n");
    for (size_t done = 0; done < ir->length; done += BYTES_PER_LINE) {
        const size_t left = ir->length - done;
        text_add(assembly, "\t.ascii ");
        text_add_c_string(assembly, ir->data + done, left < BYTES_PER_LINE ? left : BYTES_PER_LINE);
        text_add_char(assembly, '\n');
    }
}

static Section find_section(Arena *arena, Elf *elf)
{
    GElf_Ehdr file_header;
    size_t names = 0;
    if (!gelf_getehdr(elf, &file_header) || file_header.e_type == ET_REL || elf_getshdrstrndx(elf, &names) != 0)
        return (Section){0};
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        const char *name = gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;
        const Elf_Data *data = name && !strcmp(name, IR_SECTION) ? elf_rawdata(section, NULL) : NULL;
        if (data && data->d_buf)
            return (Section){arena_copy(arena, data->d_buf, data->d_size), data->d_size};
    }
    return (Section){0};
}

Section section_read(Toolchain *tools, const char *path)
{
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return (Section){0};
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    const Section section = elf ? find_section(tools->arena, elf) : (Section){0};
    elf_end(elf);
    close(descriptor);
    return section;
}

bool section_remove(Toolchain *tools, const char *path)
{
    const Command command = toolchain_command(tools, "objcopy", "--remove-section=" IR_SECTION, "--", path, NULL);
    return process_run(&command) == 0;
}
