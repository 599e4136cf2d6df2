name: geoseg-rs
display_name: geoseg-rs
categories: [Segmentation]
contributions:
  commands:
    - id: geoseg-rs.segment
      title: Segment an image
      python_name: geoseg_rs.napari.widget:SegmentWidget
  widgets:
    - command: geoseg-rs.segment
      display_name: Segment
