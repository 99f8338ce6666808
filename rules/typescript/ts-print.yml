id: ts-print
language: typescript
message: Python's `print` is `console.log`
rule:
  pattern: print($A)
  not:
    inside:
      kind: program
      stopBy: end
      has:
        stopBy: end
        kind: identifier
        regex: ^print$
        not:
          inside: {kind: call_expression}
constraints:
  A:
    not:
      any:
        - {kind: spread_element}
        - {kind: assignment_expression}
fix: console.log($A)
metadata:
  answers: [TS2304, TS2552, TS2554]
  finding-message: name 'print'|Expected 0 arguments
