"""What the plots and the Table page show, and what the pointer does on them."""
