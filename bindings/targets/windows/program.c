// Where a Rust program begins. It asks Windows for its arguments itself.

#include <windows.h>

int main(int count, char **arguments);

void mainCRTStartup(void) { ExitProcess((UINT)main(0, NULL)); }
