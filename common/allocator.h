#ifndef SOLVENT_COMMON_ALLOCATOR_H_
#define SOLVENT_COMMON_ALLOCATOR_H_

namespace solvent {

// Lets large blocks be used again without page faults. Call it at start-up.
void KeepFreedBlocksMapped();

// Gives the system back what the allocator holds free, as after a job.
void ReleaseFreeMemory();

}  // namespace solvent

#endif  // SOLVENT_COMMON_ALLOCATOR_H_
