#include "madloom/ipc/shared_memory.hpp"

#include <fcntl.h>
#include <sys/mman.h>

namespace madloom::ipc {

void Unmap::operator()(SharedPort* shared) const { ::munmap(shared, sizeof(SharedPort)); }

Result<FileDescriptor> create_shared_port() {
  FileDescriptor memory(::memfd_create("madloom-port", MFD_CLOEXEC | MFD_ALLOW_SEALING));
  if (!memory || ::ftruncate(memory.get(), sizeof(SharedPort)) != 0 ||
      ::fcntl(memory.get(), F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) != 0) {
    return fail_with_errno("cannot make shared memory for a port");
  }
  return memory;
}

Result<SharedMapping> map_shared_port(const FileDescriptor& memory) {
  void* address =
      ::mmap(nullptr, sizeof(SharedPort), PROT_READ | PROT_WRITE, MAP_SHARED, memory.get(), 0);
  if (address == MAP_FAILED) return fail_with_errno("cannot map the shared memory of a port");
  return SharedMapping(static_cast<SharedPort*>(address));
}

}  // namespace madloom::ipc
