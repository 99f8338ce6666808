id: py-self
snapshots:
  "def area(self):\n    return this.width":
    fixed: |-
      def area(self):
          return self.width
    labels:
    - source: this
      style: primary
      start: 27
      end: 31
    - source: (self)
      style: secondary
      start: 8
      end: 14
    - source: |-
        def area(self):
            return this.width
      style: secondary
      start: 0
      end: 37
