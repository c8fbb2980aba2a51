#include <stdio.h>
#include <windows.h>
int main() {
    char text[8];
    HMODULE x = LoadLibraryA("x.dll");
    LoadStringA(x, 7, text, sizeof text);
    printf("%d %d", (int)GetProcAddress(x, "length")(text),
           (int)GetProcAddress(x, (char *)40)(1));
}
