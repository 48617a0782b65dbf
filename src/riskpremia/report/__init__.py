"""The frame that every report shares: page, drawing, tables and exports."""
