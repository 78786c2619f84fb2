    .section .rodata
    .globl page_style, page_script
page_style:
    .incbin "page.css"
    .byte 0
page_script:
    .incbin "page.js"
    .byte 0
    .section .note.GNU-stack, "", @progbits
