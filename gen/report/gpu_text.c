#include <inttypes.h>

#include "base/size.h"
#include "report/report.h"

enum { SOURCES_SHOWN = 5 };

static double percent(uint64_t part, uint64_t whole)
{
    return 100 * (double)part / (double)whole;
}

static void print_table(Buffer *out, const Profile *profile)
{
    Arena *arena = out->arena;
    const GpuProfile *gpu = &profile->gpu;
    bool has_estimates = vec_any(gpu->code, share, share.recompressed);
    buffer_printf(out, "  %-14s%-15s %-5s %6s %10s %5s %10s%s\n", "GPU code", "arch", "kind",
                  "count", "stored", "", "full", has_estimates ? "  with zstd" : "");
    EACH (share, gpu->code) {
        buffer_printf(out, "  %-14s%-15s %-5s %6" PRIu64 " %10s %4.0f%% %10s", "",
                      report_printable(arena, share.name), gpu_kind_name(share.kind), share.count,
                      size_format(arena, share.stored), percent(share.stored, gpu->stored),
                      size_format(arena, share.full));
        if (share.recompressed)
            buffer_printf(out, " %10s", size_format(arena, share.recompressed));
        buffer_add_char(out, '\n');
    }
}

static void print_line(Buffer *out, const char *title, GpuShares shares)
{
    if (!shares.count)
        return;
    buffer_printf(out, "  %-14s", title);
    EACH_REF (share, shares)
        buffer_printf(out, "%s%s %s", share == shares.items ? "" : ", ",
                      report_printable(out->arena, share->name),
                      size_format(out->arena, share->stored));
    buffer_add_char(out, '\n');
}

static void print_advice(Buffer *out, const char *title, const GpuAdvice *advice)
{
    Arena *arena = out->arena;
    buffer_printf(out, "  %-14s%-10s %s%s: %s `%s`\n", title, size_format(arena, advice->saves),
                  report_printable(arena, advice->action),
                  advice->is_estimate ? " (estimated)" : "", advice->add ? "add" : "remove",
                  report_printable(arena, advice->add ? advice->add : advice->remove));
    if (advice->caveat)
        buffer_printf(out, "  %-25s  %s\n", "", advice->caveat);
}

void report_print_gpu_text(Buffer *out, const Profile *profile)
{
    Arena *arena = out->arena;
    const GpuProfile *gpu = &profile->gpu;
    if (gpu->code.count) {
        print_table(out, profile);
        print_line(out, "by kind", gpu->kinds);
        print_line(out, "compression", gpu->compressions);
        if (gpu->sections.count > 1)
            print_line(out, "by section", gpu->sections);
    }
    if (profile->gpu_other > profile->sizes[SECTION_GPU] / 100)
        buffer_printf(out, "  %-14s%-10s is padding, or GPU code that was not recognised\n",
                      "other", size_format(arena, profile->gpu_other));
    for (size_t i = 0; i < gpu->sources.count && i < SOURCES_SHOWN; i++)
        buffer_printf(out, "  %-14s%-10s %s\n", i ? "" : "GPU sources",
                      size_format(arena, gpu->sources.items[i].stored),
                      report_printable(arena, gpu->sources.items[i].name));
    EACH_REF (kernel, gpu->kernels)
        buffer_printf(
            out, "  %-14s%-10s %4" PRIu64 "x %s\n", kernel == gpu->kernels.items ? "kernels" : "",
            size_format(arena, kernel->full), kernel->count, report_printable(arena, kernel->name));
    if (gpu->unread)
        buffer_printf(out, "  %-14sthe kernels in %zu of the entries could not be read\n",
                      gpu->kernels.count ? "" : "kernels", gpu->unread);
    EACH_REF (advice, gpu->advice)
        print_advice(out, advice == gpu->advice.items ? "to save" : "", advice);
}
