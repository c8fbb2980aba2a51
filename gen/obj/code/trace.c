#include "obj/code/trace.h"

#include "obj/code/instruction.h"

enum { MOST_ARGUMENTS = 6 };

typedef struct {
    InstructionDecoder *decode;
    unsigned arguments[MOST_ARGUMENTS]; // registers
    unsigned result_place;              // where a large result's address goes, if not argument 0
    uint32_t preserved;                 // a bit for each register that a call leaves alone
} Convention;

static const Convention SYSTEM_V = {x86_64_decode, {7, 6, 2, 1, 8, 9}, NO_REGISTER, 0xf038};
static const Convention MICROSOFT = {
    x86_64_decode, {1, 2, 8, 9, NO_REGISTER, NO_REGISTER}, NO_REGISTER, 0xf0f8};
static const Convention AAPCS = {aarch64_decode, {0, 1, 2, 3, 4, 5}, 8, 0x7ff80000};

enum { RESULT = 0 }; // the register, in all three

// What a register holds.
typedef struct {
    bool is_known;
    Reference place;
} Address;

typedef struct {
    Arena *arena;
    Layout *layout;
    const Convention *convention;
    const Label *function;
    bool follows_data;
    Address registers[REGISTER_COUNT + 1]; // NO_REGISTER's is never known
    uint64_t at, uncertain_until;          // offsets in the section
    size_t steps;
    CodeTrace trace;
} Tracer;

static const Label *label_of(const Tracer *tracer, Address address)
{
    return address.is_known ? layout_target(tracer->layout, &address.place) : NULL;
}

// NULL if the address is unknown or has no name.
static Touch *touch(Tracer *tracer, TouchKind kind, Address address)
{
    const Label *label = label_of(tracer, address);
    if (!label)
        return NULL;
    uint64_t offset = layout_label(tracer->layout, &address.place)->offset + address.place.addend;
    vec_push(tracer->arena, &tracer->trace.touches,
             (Touch){kind, label, offset == label->offset, tracer->at >= tracer->uncertain_until,
                     .step = tracer->steps});
    return &vec_last(tracer->trace.touches);
}

static void hold(Tracer *tracer, unsigned target, Address address)
{
    if (target != NO_REGISTER)
        tracer->registers[target] = address;
}

static void forget_unpreserved(Tracer *tracer)
{
    for (unsigned i = 0; i < REGISTER_COUNT; i++)
        tracer->registers[i].is_known &= tracer->convention->preserved >> i & 1;
}

static void pass(Tracer *tracer, unsigned source, const Label *callee, unsigned argument)
{
    Touch *passed = touch(tracer, TOUCH_PASS, tracer->registers[source]);
    if (passed) {
        passed->callee = callee;
        passed->argument = argument;
    }
}

static void call(Tracer *tracer, Address target)
{
    const Label *callee = label_of(tracer, target);
    if (!callee)
        return;
    if (tracer->follows_data) {
        pass(tracer, tracer->convention->result_place, callee, 0);
        for (unsigned i = 0; i < MOST_ARGUMENTS; i++)
            pass(tracer, tracer->convention->arguments[i], callee, i);
    }
    touch(tracer, TOUCH_CALL, target);
}

// A call within a section has no relocation.
static Address function_at(const Tracer *tracer, uint64_t offset)
{
    const Label *label = layout_label_at(tracer->layout, tracer->function->section, offset);
    if (!label || label->offset != offset)
        return (Address){0};
    return (Address){true, {.label = (size_t)(label - tracer->layout->labels.items)}};
}

static void skip_to(Tracer *tracer, uint64_t offset)
{
    if (offset > tracer->uncertain_until)
        tracer->uncertain_until = offset;
}

// Code that a jump passes over may not run. Nor may anything after a return, which is only reached
// by a jump.
static void follow_flow(Tracer *tracer, const Instruction *step, const Reference *patch)
{
    const Label *function = tracer->function;
    uint64_t destination = tracer->at + (uint64_t)step->displacement;
    bool is_inner = step->is_direct && !patch && destination - function->offset < function->size;
    if (step->operation == OPERATION_RETURN)
        touch(tracer, TOUCH_RETURN, tracer->registers[RESULT]);
    else if (patch && !step->is_direct && !patch->is_indirect)
        touch(tracer, TOUCH_READ, (Address){true, *patch}); // through a pointer to a function
    else if (patch && step->operation != OPERATION_BRANCH)
        call(tracer, (Address){true, *patch});
    else if (step->is_direct && !is_inner && step->operation != OPERATION_BRANCH)
        call(tracer, function_at(tracer, destination));
    else if (step->reads)
        touch(tracer, TOUCH_READ, tracer->registers[step->base]);

    if (step->operation != OPERATION_CALL)
        skip_to(tracer, is_inner ? destination : UINT64_MAX);
    if (step->operation != OPERATION_BRANCH && tracer->follows_data)
        forget_unpreserved(tracer);
}

static Address memory_operand(const Tracer *tracer, const Instruction *step, const Reference *patch)
{
    if (patch) {
        Address address = {true, *patch};
        if (step->is_relative) // an immediate may lie between the patch and the instruction's end
            address.place.addend += step->size - step->displacement_at - sizeof(int32_t);
        return address;
    }
    Address address = tracer->registers[step->base];
    if (!address.is_known)
        address = tracer->registers[step->index];
    address.place.addend += (uint64_t)step->displacement;
    return address;
}

static void follow_data(Tracer *tracer, const Instruction *step, const Reference *patch)
{
    bool has_memory = step->reads || step->writes || step->operation == OPERATION_ADDRESS;
    bool patches_memory =
        patch && has_memory && patch->offset == tracer->at + step->displacement_at;
    Address memory = memory_operand(tracer, step, patches_memory ? patch : NULL);
    // A constant that is patched is an address, and so is what a GOT entry holds.
    bool gives_address = patch && (!patches_memory || patch->is_indirect);
    Address value = gives_address ? (Address){true, *patch} : tracer->registers[step->source];
    if (step->reads && !(patches_memory && gives_address))
        touch(tracer, TOUCH_READ, memory);
    if (step->writes) {
        touch(tracer, TOUCH_WRITE, memory);
        hold(tracer, step->source, (Address){0}); // it is no argument, then
    }
    if (step->operation == OPERATION_COMPARE) {
        touch(tracer, TOUCH_COMPARE, value);
        touch(tracer, TOUCH_COMPARE, tracer->registers[step->second]);
    }
    if (step->operation == OPERATION_ADDRESS && (patch || step->index == NO_REGISTER))
        hold(tracer, step->target, memory);
    else
        hold(tracer, step->target, step->operation == OPERATION_MOVE ? value : (Address){0});
}

static void mark_tested(Tracer *tracer)
{
    enum { FURTHEST = 4 };
    for (size_t i = tracer->trace.touches.count; i--;) {
        Touch *recent = &tracer->trace.touches.items[i];
        if (recent->kind == TOUCH_CALL || tracer->steps - recent->step > FURTHEST)
            break;
        recent->is_tested = true;
    }
}

static const Convention *convention_of(const Object *object)
{
    if (text_equal(object->arch, "x86_64"))
        return object->format == FORMAT_COFF ? &MICROSOFT : &SYSTEM_V;
    return text_equal(object->arch, "aarch64") ? &AAPCS : NULL;
}

static CodeTrace trace(Arena *arena, Layout *layout, const Label *function, bool follows_data)
{
    Tracer tracer = {arena,    layout,       convention_of(layout->reading->object),
                     function, follows_data, .at = function->offset};
    const Section *section = &layout->sections.items[function->section];
    if (!function->size) // this works it out
        layout_label_at(layout, function->section, function->offset);
    if (!tracer.convention || section->role != ROLE_CODE ||
        !view_holds(section->bytes, function->offset, function->size))
        return tracer.trace;
    View code = view_slice(section->bytes, 0, function->offset + function->size);
    References patches =
        layout_references(layout, function->section, function->offset, function->size);
    for (size_t next = 0; tracer.at < code.size;) {
        Instruction step;
        tracer.convention->decode(code, tracer.at, &step);
        if (!step.size)
            break;
        const Reference *patch = NULL;
        for (; next < patches.count && patches.items[next].offset < tracer.at + step.size; next++)
            patch = patch ? patch : &patches.items[next];
        if (follows_data && (step.selects || step.operation == OPERATION_BRANCH))
            mark_tested(&tracer);
        if (follows_data && step.operation < OPERATION_CALL)
            follow_data(&tracer, &step, patch);
        if (step.operation >= OPERATION_CALL && step.operation != OPERATION_PADDING)
            follow_flow(&tracer, &step, patch);
        if (step.extension > tracer.trace.extension)
            tracer.trace.extension = step.extension;
        tracer.at += step.size;
        tracer.steps++;
    }
    return tracer.trace;
}

CodeTrace trace_function(Arena *arena, Layout *layout, const Label *function)
{
    return trace(arena, layout, function, true);
}

CodeTrace trace_calls(Arena *arena, Layout *layout, const Label *function)
{
    return trace(arena, layout, function, false);
}
