monitors:
  - name: join_auc
    method: AucCalculator
    label: label
    target: pred
    phase: JOINING
  - name: update_users
    method: WuAucCalculator
    label: label
    target: pred_b
    uid: user
    phase: UPDATING
