/* Which thread runs, and the order in which events reach the trace. */
#include "runtime.h"

#include <stdio.h>

/* A thread that is alone does not tick its clock; the events since this one stand for the ticks. */
static event *counted;
static uint64_t tickets;

void rt_restart_count(void) {
    counted = rt.cursor;
    rt.fast_end = rt.alone && !rt.current->sizing ? rt.page_end : NULL;
}

void rt_settle(void) {
    if (rt.alone) {
        rt.current->clock += (uint64_t)(rt.cursor - counted);
        rt.current->head_clock = rt.current->clock;
    }
    rt_restart_count();
}

static void set_alone(bool alone) {
    rt_settle();
    rt.alone = alone;
    rt_restart_count();
}

void rt_mark(unsigned kind, const void *address, uint32_t pc) {
    thread *self = rt.current;
    if (rt.alone || self->tail == 0) {
        rt_send(rt_event(kind, address, 0, pc));
    } else if (self->tail < RUN_AHEAD + BUFFER_SLACK) {
        self->buffer[self->tail++] = rt_event(kind, address, 0, pc);
    }
}

/* Sends a thread's events from before a time. False if it has none left. */
static inline bool send_until(thread *from, uint64_t end) {
    uint32_t head = from->head;
    uint64_t clock = from->head_clock;
    for (; head < from->tail; head++) {
        bool ticks = from->buffer[head].kind < EVENT_OPERAND;
        if (ticks && clock >= end) {
            break;
        }
        clock += ticks;
        rt_send(from->buffer[head]);
    }
    from->head_clock = clock;
    from->head = head;
    if (head == from->tail) {
        from->head = from->tail = 0;
    }
    return from->tail != 0;
}

void rt_merge(uint64_t rank) {
    static thread *waiting[MOST_THREADS];
    unsigned count = 0;
    uint64_t earliest = FOREVER;
    for (unsigned id = 0; id < rt.thread_count; id++) {
        thread *each = rt.threads[id];
        if (each->tail) {
            waiting[count++] = each;
            earliest = each->head_clock < earliest ? each->head_clock : earliest;
        }
    }
    for (uint64_t turn = earliest / rt.quantum; count > 0 && turn <= rank >> THREAD_BITS; turn++) {
        unsigned left = 0;
        for (unsigned i = 0; i < count; i++) {
            thread *each = waiting[i];
            bool is_due = (turn << THREAD_BITS | each->id) <= rank;
            waiting[left] = each;
            left += is_due && send_until(each, (turn + 1) * rt.quantum);
        }
        count = left;
    }
    rt.horizon = rank;
}

static _Noreturn void report_deadlock(void) {
    for (unsigned id = 0; id < rt.thread_count; id++) {
        const thread *each = rt.threads[id];
        if (each->state == BLOCKED) {
            rt.stamp = (uint64_t)id << 32;
            rt_send(rt_event(EVENT_OPERAND, rt_pointer(each->holder ? (unsigned)*each->holder : 0),
                             0, 0));
            rt_send(rt_event(EVENT_STUCK, each->waits_on, each->wait_kind, each->wait_pc));
        }
    }
    (void)fflush(NULL);
    rt_abort("deadlock: every thread is waiting");
}

void rt_sync(void) {
    if (rt.quiet || (rt.alone && rt.current->state == READY)) {
        rt_settle();
        return;
    }
    set_alone(false);
    thread *next = NULL;
    uint64_t lowest = FOREVER;
    unsigned ready = 0;
    for (unsigned id = 0; id < rt.thread_count; id++) {
        thread *each = rt.threads[id];
        uint64_t rank = each->state == READY ? rt_rank(each) : FOREVER;
        ready += each->state == READY;
        if (rank < lowest) {
            lowest = rank;
            next = each;
        }
    }
    if (!next) {
        report_deadlock();
    }
    rt_merge(lowest);
    thread *self = rt.current;
    rt.current = next;
    rt.stamp = (uint64_t)next->id << 32;
    set_alone(ready == 1);
    if (next != self) {
        rt_switch(self, next);
    }
}

void rt_pass(thread *late, uint64_t rank) {
    uint64_t turn = (rank >> THREAD_BITS) + (late->id < rank % MOST_THREADS);
    if (late->clock < turn * rt.quantum) {
        late->clock = turn * rt.quantum;
    }
    late->head_clock = late->clock;
}

void rt_make_ready(thread *other) {
    set_alone(false);
    other->state = READY;
    other->waits_on = NULL;
    other->clock = other->waits_since;
    rt_pass(other, rt_rank(rt.current));
}

void rt_spend(uint64_t ticks) {
    rt_sync();
    rt.current->head_clock = rt.current->clock += ticks;
}

bool rt_wait(const void *object, wait_kind kind, const int *holder, uint64_t deadline,
             uint32_t pc) {
    thread *self = rt.current;
    rt_settle();
    self->waits_on = object;
    self->wait_kind = kind;
    self->holder = holder;
    self->wait_pc = pc;
    self->waits_since = self->clock;
    self->ticket = ++tickets;
    if (deadline == FOREVER) {
        self->state = BLOCKED;
    } else if (deadline > self->clock) {
        self->head_clock = self->clock = deadline;
    }
    rt_sync();
    bool woken = !self->waits_on;
    self->waits_on = NULL;
    return woken;
}

unsigned rt_wake(const void *object, unsigned most) {
    unsigned woken = 0;
    for (; woken < most; woken++) {
        thread *first = NULL;
        for (unsigned id = 0; id < rt.thread_count; id++) {
            thread *each = rt.threads[id];
            if (each->waits_on == object && each->state != UNUSED &&
                (!first || each->ticket < first->ticket)) {
                first = each;
            }
        }
        if (!first) {
            break;
        }
        rt_make_ready(first);
    }
    return woken;
}
