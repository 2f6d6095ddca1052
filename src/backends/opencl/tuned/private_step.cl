// For specialised.cl, a body's step is the work-item's own, and the body always joins the kernel.
#undef TEAM_POINTER
#undef FUNCTION
#define TEAM_POINTER __private
#define FUNCTION INLINE
