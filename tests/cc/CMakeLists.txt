# Guests for the transcripts assembly.t, fibers.t and openmp.t, which also build them in other ways.
a5des_add_guest(guest_test_assembly assembly.so assembly.c)
a5des_add_guest(guest_test_fibers fibers.so fibers.c)
a5des_add_guest(guest_test_locked locked.so locked.c)
a5des_add_guest(guest_test_openmp openmp.so openmp.c)
target_compile_options(guest_test_openmp PRIVATE -fopenmp)
